// Telling the bridge when the page's state changes, and when the person presses Send or Stop,
// or something that may open another conversation.

const LOOK_EVERY_MS = 100;
const WATCH_FOR_MS = 120_000;

/** @type {AbortController | null} */
let watching = null;
let watchUntil = 0;
let lastTold = "";

/** @param {object} notice */
function tell(notice) {
  /** @type {{ dualBridgeNotify?: (payload: string) => void }} */ (globalThis)
    .dualBridgeNotify?.(JSON.stringify(notice));
}

function pageState() {
  const composer = document.readyState === "loading" ? null : findComposer();
  const hasAny = (/** @type {string[]} */ selectors) => selectors.some((each) => document.querySelector(each));
  return {
    loaded: document.readyState === "complete",
    // A guess waits for the whole page, in which the profile's composer may yet appear.
    composer: Boolean(composer && (!composer.guessed || document.readyState === "complete")),
    guessed_composer: Boolean(composer?.guessed),
    busy: isBusy(),
    logged_out: shows("logged_out"),
    challenge: shows("challenge") || (!composer && /^just a moment/i.test(document.title)),
    choice: shows("choice"),
    has_messages: hasAny(profile.prompt) || hasAny(profile.answer),
    dialog: blockingDialog(),
    temporary: shows("temporary"),
    project: firstMatches(profile.project_link)[0]?.getAttribute("href") ?? null,
    has_size: innerWidth > 0,
    bad_selectors: badSelectors,
  };
}

/** @param {Event} event */
function inComposer(event) {
  return event.target instanceof Node && Boolean(findComposer()?.element.contains(event.target));
}

function personSent() {
  const { draft } = readDraft();
  if (!draft.trim() || isBusy()) return;
  // A site may answer our Enter by clicking its own button a moment later.
  if (lease?.spent && !lease.touched && !lease.returned && draft === lease.text) return;
  composerTouched();
  markTurn(draft);
  tell({ kind: "typed", prompt: draft });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (acting || !inComposer(event)) return;
  composerTouched();
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) personSent();
}

/** @param {MouseEvent} event */
function onClick(event) {
  if (acting || !(event.target instanceof Node)) return;
  if (findStop(true)?.element.contains(event.target)) tell({ kind: "stopped" });
  else if (findSend(true)?.element.contains(event.target)) personSent();
}

/** A list of conversations is made of links, buttons or plain boxes, on which the pointer is a hand. @param {Event} event */
function onSteering(event) {
  const { target } = event;
  if (!event.isTrusted || !(target instanceof Element) || composerArea()?.contains(target) || inComposer(event)) return;
  if (within(target, [...profile.prompt, ...profile.answer])) return;
  const steers = event instanceof KeyboardEvent
    ? event.key === "Enter"
    : target.closest(`a, ${ANY_BUTTON}`) || getComputedStyle(target).cursor === "pointer";
  if (steers) tell({ kind: "steered" });
}

/** @param {Event} event */
function onTraversal(event) {
  if ("navigationType" in event && event.navigationType === "traverse") tell({ kind: "steered" });
}

/** @param {Event} event */
function onEdit(event) {
  if (!acting && inComposer(event)) composerTouched();
}

/** The bridge renews this. Once it is gone, the watch lapses and leaves the page alone. */
function watch() {
  watchUntil = Date.now() + WATCH_FOR_MS;
  if (!watching) startWatching();
  const state = pageState();
  lastTold = JSON.stringify(state);
  return state;
}

function stopWatching() {
  watching?.abort();
  watching = null;
}

function startWatching() {
  watching = new AbortController();
  const { signal } = watching;
  let due = false;
  let lookedAt = 0;
  let composerDue = !findComposer();
  const look = () => {
    due = false;
    lookedAt = performance.now();
    if (Date.now() > watchUntil) stopWatching();
    if (signal.aborted || controlsInUse) return;
    const state = pageState();
    if (JSON.stringify(state) === lastTold) return;
    lastTold = JSON.stringify(state);
    tell({ kind: "state", state });
  };
  const changed = () => {
    // A send is waiting for a new page's composer, so its arrival is told without the pause.
    if (composerDue && profile.composer.some((each) => document.querySelector(each))) {
      composerDue = false;
      setTimeout(look);
    }
    if (!due) setTimeout(look, Math.max(0, lookedAt + LOOK_EVERY_MS - performance.now()));
    due = true;
  };
  const observer = new MutationObserver(changed);
  observer.observe(document, { subtree: true, childList: true, attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  const early = { capture: true, passive: true, signal };
  document.addEventListener("readystatechange", changed, early);
  addEventListener("keydown", onKey, early);
  addEventListener("click", onClick, early);
  addEventListener("click", rememberSend, early);
  for (const type of ["click", "keydown"]) addEventListener(type, onSteering, early);
  /** @type {{ navigation?: EventTarget }} */ (globalThis).navigation?.addEventListener("navigate", onTraversal, early);
  for (const type of ["beforeinput", "paste", "drop"]) addEventListener(type, onEdit, early);
}
