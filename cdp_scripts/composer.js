// One prompt's lease of the composer: take it, fill it, submit once, give it back.

/**
 * @typedef {object} Lease
 * @property {string} id
 * @property {string} text
 * @property {string} draft
 * @property {Node[]} draftNodes the draft with its formatting
 * @property {number} pills how many tools the person had picked in the editor
 * @property {Set<string>} idleButtons how the buttons looked beside an empty composer
 * @property {boolean} touched the person has used the composer since
 * @property {boolean} inserting the browser is typing for us
 * @property {boolean} guess whether Send may be found by its meaning, or be replaced by Enter
 * @property {boolean} spent it was submitted or given back, and can never submit again
 * @property {boolean} taken the site emptied the composer, so what it holds now is not ours
 * @property {boolean} returned the draft was put back
 * @property {boolean} submitted
 * @property {Files | null} files
 * @property {boolean} filesLeft one of ours could not be removed
 * @property {number} abandonedAt when the page gives the composer back by itself
 * @property {AbortController} owed aborted once the composer has been given back
 */

const SEND_GRACE_MS = 1500;
const ABANDONED_AFTER_MS = 5000;
const HANDOVER = "dual-bridge-handover";
const HANDOVER_MS = 2000;

/** @type {Lease | null} */
let lease = null;
/** The lease that is still waiting for the page; giving it back calls the wait off. */
let wanted = "";
/** The profile's Send missed last time, so there is no use in waiting as long for it. */
let sendMissed = false;
/** Composer work runs one piece after another, even when its caller has given up waiting. */
let composerWork = Promise.resolve();

/** @template T @param {() => Promise<T>} work */
function inTurn(work) {
  const result = composerWork.then(work);
  composerWork = result.then(() => {}, () => {});
  return result;
}

function composerTouched() {
  if (acting || lease?.inserting) return;
  touches.count += 1;
  if (!lease) return;
  if (!lease.touched) lease.taken = !readDraft().draft;
  lease.touched = true;
}

/** @param {string} id @returns {{ refusal: string } | { held: Lease }} */
function heldLease(id) {
  if (lease?.id !== id || lease.spent) return { refusal: "expired" };
  return lease.touched ? { refusal: "touched" } : { held: lease };
}

/** @param {string} id @returns {{ refusal: string | Dialog } | { held: Lease, editor: HTMLElement }} */
function leased(id) {
  const state = heldLease(id);
  if ("refusal" in state) return state;
  const editor = findComposer()?.element;
  const dialog = blockingDialog();
  if (dialog) return { refusal: dialog };
  if (!editor) return { refusal: "no-composer" };
  return pillsOf(editor).length < state.held.pills ? { refusal: "no-tool" } : { ...state, editor };
}

function readDraft() {
  const editor = findComposer()?.element;
  return { draft: editor ? editorText(editor) : "" };
}

/** If the bridge dies, the person must not be left with our text in place of theirs. @param {string} id @param {number} ms */
function giveBackUnasked(id, ms) {
  const owed = new AbortController();
  let begun = false;
  const begin = () => {
    if (!begun) giveBack(id, "", 0);
    begun = true;
  };
  const check = () => {
    const left = (lease?.id === id ? lease.abandonedAt : 0) - performance.now();
    if (left > 0) timer = setTimeout(check, left);
    else begin();
  };
  let timer = setTimeout(check, ms);
  owed.signal.addEventListener("abort", () => clearTimeout(timer));
  addEventListener(HANDOVER, (event) => {
    event.preventDefault();
    begin();
  }, { signal: owed.signal });
  return owed;
}

/** A dead bridge's lease lives on in a world of its own, which only an event can reach. */
function awaitHandover() {
  return waitFor(() => dispatchEvent(new Event(HANDOVER, { cancelable: true })), HANDOVER_MS);
}

async function draftToCarry() {
  await awaitHandover();
  return readDraft();
}

/** @param {string} id @param {string} text @param {number} ms */
async function takeComposer(id, text, ms) {
  wanted = id;
  await awaitHandover();
  await composerWork;
  await waitFor(() => wanted !== id || (!isBusy() && findComposer()), ms);
  if (wanted !== id) return { refusal: "expired" };
  const dialog = blockingDialog();
  if (dialog) return { refusal: dialog };
  const editor = findComposer()?.element;
  if (!editor) return { refusal: "no-composer" };
  if (isBusy()) return { refusal: "busy" };
  if (holdsAttachment()) return { refusal: "attachment" };
  const draft = editorText(editor);
  lease?.owed.abort();
  lease = {
    id,
    text,
    draft,
    draftNodes: draft && !isField(editor) ? [...editor.cloneNode(true).childNodes] : [],
    pills: pillsOf(editor).length,
    idleButtons: new Set(draft ? [] : buttonsByComposer("[type='button']").filter(isEnabled).map((each) => each.outerHTML)),
    touched: false,
    inserting: false,
    guess: false,
    spent: false,
    taken: false,
    returned: false,
    submitted: false,
    files: null,
    filesLeft: false,
    abandonedAt: 0,
    owed: giveBackUnasked(id, ms + ABANDONED_AFTER_MS),
  };
  return { draft };
}

/**
 * The usual case in one round trip. A draft goes back to the bridge before it is touched.
 * @param {string} id @param {string} text @param {number} ms @param {boolean} filesFollow
 */
async function prepareComposer(id, text, ms, filesFollow) {
  const deadline = performance.now() + ms;
  const taken = await takeComposer(id, text, ms);
  const editor = findComposer()?.element;
  const method = editor && profile.fill.find((each) => suits(editor, each));
  if (taken.draft !== "" || !method || method === "insert") return taken;
  const step = await inTurn(() => fillComposer(id, method));
  if (filesFollow || !("filled" in step) || step.filled !== "yes") return { ...step, tried: method };
  return { ...step, tried: method, ...(await awaitSend(id, deadline - performance.now())) };
}

/** @param {string} id @param {string} method */
async function fillComposer(id, method) {
  const state = leased(id);
  if ("refusal" in state) return state;
  const { held, editor } = state;
  const emptied = suits(editor, method) && (await emptyEditor(editor));
  if (held.touched) return { refusal: "touched" };
  if (!emptied) return { filled: "no" };
  if (method === "insert") {
    await selectTextOf(editor);
    held.inserting = true;
    return { filled: "insert" };
  }
  await writeBy(editor, method, held.text, profile.literal_attribute);
  return readBack(id);
}

/** @param {string} id */
async function readBack(id) {
  if (lease) lease.inserting = false;
  const state = leased(id);
  if ("refusal" in state) return state;
  const kept = await keeps(state.editor, state.held.text);
  if (state.held.touched) return { refusal: "touched" };
  if (holdsAttachment()) return { refusal: "attachment" };
  return { filled: kept ? "yes" : "no" };
}

/** A plain button that did not change when the text arrived is not Send, whatever its label. @param {Lease} held */
function sendOf(held) {
  return findSend(held.guess, (element) => !held.idleButtons.has(element.outerHTML));
}

/** Waits, and never clicks: its caller may be gone by the time that it ends. @param {string} id @param {number} ms */
async function awaitSend(id, ms) {
  const state = leased(id);
  if ("refusal" in state) return state;
  const { held } = state;
  held.abandonedAt = performance.now() + ms + ABANDONED_AFTER_MS;
  const grace = sendMissed || !profile.send.length ? SEND_GRACE_MS / 5 : SEND_GRACE_MS;
  const guessFrom = performance.now() + Math.min(grace, ms / 2);
  const ready = await waitFor(() => {
    held.guess = performance.now() >= guessFrom;
    const button = sendOf(held);
    return held.spent || (button ? isEnabled(button.element) : held.guess && profile.enter_sends);
  }, ms);
  const now = leased(id);
  if ("refusal" in now) return now;
  if (!holdsText(now.editor, held.text)) return { refusal: "changed" };
  if (!ready) return { refusal: "no-send" };
  const button = sendOf(held);
  sendMissed = !button || button.guessed;
  const guessed = [];
  if (findComposer()?.guessed) guessed.push("composer");
  if (button?.guessed) guessed.push("send");
  return { guessed, page_ms: Date.now() };
}

/** Synchronous from its checks to the click. @param {string} id @param {number} expiry */
function submit(id, expiry) {
  const state = leased(id);
  if ("refusal" in state) return state;
  const { held, editor } = state;
  if (Date.now() > expiry) return { refusal: "expired" };
  if (!holdsText(editor, held.text)) return { refusal: "changed" };
  const refusal = filesRefusal(held.files);
  if (refusal) return { refusal };
  if (isBusy()) return { refusal: "busy" };
  const button = sendOf(held)?.element;
  if (button ? !isEnabled(button) : !profile.enter_sends) return { refusal: "no-send" };
  held.spent = held.submitted = true;
  markTurn(held.text);
  act(() => (button ? pressButton(button) : pressEnter(editor)));
  return {};
}

/** @param {HTMLElement} editor */
function pressEnter(editor) {
  const init = { key: "Enter", code: "Enter", keyCode: 13, which: 13, bubbles: true, cancelable: true };
  editor.focus({ preventScroll: true });
  if (editor.dispatchEvent(new KeyboardEvent("keydown", init))) {
    editor.dispatchEvent(new KeyboardEvent("keypress", { ...init, charCode: 13 }));
  }
  editor.dispatchEvent(new KeyboardEvent("keyup", init));
}

/** @param {string} id @param {string} draft @param {number} patienceMs */
function giveBack(id, draft, patienceMs) {
  if (wanted === id) wanted = "";
  const held = lease?.id === id ? lease : null;
  if (held) held.spent = true;
  const undo = async () => ({ ...(await restore(id, draft, patienceMs)), files_left: held !== null && (await takeFilesBack(held)) });
  return inTurn(() => undo().finally(() => held?.owed.abort()));
}

/** Safe to repeat, and in a later document, which knows no lease. @param {string} id @param {string} known @param {number} patienceMs */
async function restore(id, known, patienceMs) {
  const held = lease?.id === id ? lease : null;
  if (!held && lease && !lease.spent) return { restored: false };
  const draft = known || held?.draft || "";
  if (held) {
    held.spent = true;
    held.inserting = false;
    await waitFor(() => !readDraft().draft || held.touched || readDraft().draft === draft, patienceMs);
  }
  const editor = findComposer()?.element;
  if (!editor) return { restored: false };
  const shown = editorText(editor);
  if (held?.returned && held.touched) return { restored: true };
  // Dictation, or another conversation's draft, arrives with no key pressed.
  if (held?.returned && shown && !holdsText(editor, held.text)) return { restored: shown.includes(draft) };
  if (held ? held.touched : shown) {
    const theirs = held && !held.taken ? shown.replace(held.text, "") : shown;
    if (theirs !== shown) await rewrite(editor, theirs, []);
    return { restored: theirs.includes(draft) };
  }
  const restored = await rewrite(editor, draft, held?.draftNodes ?? []);
  if (held) held.returned = restored;
  return { restored };
}

/** @param {HTMLElement} editor @param {string} text @param {Node[]} nodes */
async function rewrite(editor, text, nodes) {
  if (holdsText(editor, text)) return true;
  const touched = touchesFromNow();
  if (!(await emptyEditor(editor))) return false;
  if (!text) return true;
  if (nodes.length && suits(editor, "paragraphs")) {
    editor.replaceChildren(...nodes.map((node) => node.cloneNode(true)));
    act(() => announceInput(editor));
    if (await keeps(editor, text)) return true;
  }
  for (const method of ["value", "paragraphs", "paste"].filter((each) => suits(editor, each))) {
    if (touched() || !(await emptyEditor(editor))) break;
    await writeBy(editor, method, text, null);
    if (await keeps(editor, text)) return true;
  }
  return editorText(editor).includes(text);
}
