// The entry: checks the origin, and returns all that the bridge may call.

/** @param {string[]} origins @param {Parameters<typeof configure>[0]} given */
function enter(origins, given) {
  if (!origins.includes(location.origin)) return null;
  // A page that comes back from the history cache still runs the copy from before.
  const world = /** @type {{ dualBridgeRetire?: () => void }} */ (globalThis);
  world.dualBridgeRetire?.();
  world.dualBridgeRetire = stopWatching;
  configure(given);
  return {
    watch,
    stopWatching,
    readDraft: draftToCarry,
    prepareComposer,
    /** @param {string} id @param {string} method */
    fillComposer: (id, method) => inTurn(() => fillComposer(id, method)),
    readBack,
    beginUpload,
    fileControl: () => fileControl,
    pressFileControl: () => act(() => fileControl?.click()),
    uploadState,
    awaitSend,
    submit,
    giveBack,
    pressStop,
    /** @param {Parameters<typeof readControl>} args */
    readControl: (...args) => unwatched(() => readControl(...args)),
    /** @param {Parameters<typeof useControl>} args */
    useControl: (...args) => unwatched(() => useControl(...args)),
    markLate,
    readTurn,
    readConversation,
    markTurn,
    generatedImages,
    survey,
    readability,
    lookOutForStop,
    stopSighting,
    startPicking,
    pickProgress,
    endPicking,
  };
}
