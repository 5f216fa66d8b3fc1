// The person points at the page's controls. Meanwhile no click reaches the page, so none can send.

/**
 * @typedef {"composer" | "send" | "stop" | "answer" | "prompt"} PickStep
 * @typedef {Record<PickStep | "title" | "wrong" | "not_stop" | "skip" | "cancel" | "submit"
 *   | "message", string>} PickWords
 * @typedef {{ root: HTMLElement, hidden: Set<Element> }} Still an inert copy of the page
 * @typedef {object} Picking
 * @property {PickWords} words
 * @property {PickStep | "done" | "cancelled"} step
 * @property {boolean} settling a click was taken, and the page is yet to be ready for the next
 * @property {Partial<Record<SelectorKey, string[]>>} picked
 * @property {Still[]} idle how the page looked while it was not answering
 * @property {Element | null} answer
 * @property {boolean} typed the test message is ours
 * @property {HTMLElement} banner
 * @property {AbortController} listening
 * @property {number} lapse
 */

const PICK_LAPSES_MS = 10_000;
const KEPT_SELECTORS = 2;
const POINTER_EVENTS = [
  "pointerdown", "pointerup", "mousedown", "mouseup", "touchstart", "touchend", "click", "dblclick", "auxclick",
];
const BANNER_STYLE = "position:fixed;left:50%;transform:translateX(-50%);z-index:2147483647;"
  + "width:min(640px,90vw);padding:12px 16px;border-radius:8px;background:#12305c;color:#fff;"
  + "font:15px/1.4 system-ui,sans-serif;white-space:pre-line;box-shadow:0 2px 12px #0008";
const BANNER_BUTTON_STYLE = "all:revert;margin:8px 8px 0 0;padding:4px 10px;font:inherit;cursor:pointer";

/** @type {Picking | null} */
let picking = null;

/** @param {PickWords} words */
function startPicking(words) {
  const banner = document.createElement("div");
  banner.id = "dual-bridge-pick";
  banner.style.cssText = BANNER_STYLE;
  document.documentElement.append(banner);
  const listening = new AbortController();
  picking = {
    words, step: "composer", settling: false, picked: {}, idle: [], answer: null, typed: false, banner, listening, lapse: 0,
  };
  const early = { capture: true, passive: false, signal: listening.signal };
  for (const type of POINTER_EVENTS) addEventListener(type, pointed, early);
  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, pickKey, early);
  goTo(picking, "composer");
  return pickProgress();
}

/** The bridge keeps asking. Once it is gone, the page is given back to the person. */
function pickProgress() {
  if (!picking) return { step: "lost", picked: {} };
  clearTimeout(picking.lapse);
  picking.lapse = setTimeout(endPicking, PICK_LAPSES_MS);
  // As a mere reserve, a selector by place would sooner find the wrong control than the right one.
  const kept = Object.entries(picking.picked).map(([key, all]) =>
    [key, preferring(all, (each) => !each.includes(":nth-child")).slice(0, KEPT_SELECTORS)]);
  return { step: picking.step, picked: Object.fromEntries(kept) };
}

async function endPicking() {
  const pick = picking;
  if (!pick) return;
  picking = null;
  clearTimeout(pick.lapse);
  pick.banner.remove();
  await inTurn(async () => {
    const editor = findComposer()?.element;
    if (pick.typed && editor && holdsText(editor, pick.words.message)) await emptyEditor(editor);
  }).finally(() => pick.listening.abort());
}

/** @param {Picking} pick @param {Picking["step"]} step @param {string} [hint] */
function goTo(pick, step, hint = "") {
  const { banner, words } = pick;
  pick.step = step;
  pick.settling = false;
  if (step === "done" || step === "cancelled") return banner.remove();
  /** @type {("submit" | "skip" | "cancel")[]} */
  const actions = ["cancel"];
  if (step !== "composer") actions.unshift("skip");
  if (step === "stop") actions.unshift("submit");
  banner.dataset.step = step;
  // Out of the way: the composer is usually below, and the first messages cannot be scrolled down.
  const below = step === "answer" || step === "prompt";
  Object.assign(banner.style, { top: below ? "auto" : "8px", bottom: below ? "8px" : "auto" });
  banner.replaceChildren(`${words.title}\n${hint && `${hint}\n`}${words[step]}\n`, ...actions.map((action) => {
    const button = document.createElement("button");
    button.dataset.action = action;
    button.style.cssText = BANNER_BUTTON_STYLE;
    button.append(words[action]);
    return button;
  }));
}

/** @param {Event} event */
function swallow(event) {
  if (event.cancelable) event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function pickKey(event) {
  if (acting || !(event instanceof KeyboardEvent)) return;
  if (event.key === "Escape") {
    swallow(event);
    if (picking) goTo(picking, "cancelled");
  } else if (event.key === "Enter" && !(picking?.step === "stop" && inComposer(event))) {
    swallow(event);
  }
}

/** @param {Event} event */
function pointed(event) {
  const pick = picking;
  const target = event.target;
  if (acting || !(target instanceof Element)) return;
  const inBanner = pick?.banner.contains(target);
  if (pick?.picked.composer && !inBanner && inComposer(event)) return;
  // A cancelled touch would never become the click that we wait for.
  if (event.type.startsWith("touch")) event.stopImmediatePropagation();
  else swallow(event);
  // A disabled button raises no click, and a double click is one choice.
  const chosen = event.type === "pointerup"
    ? target.closest(":disabled")
    : event.type === "click" && /** @type {MouseEvent} */ (event).detail < 2;
  if (!pick || !chosen || pick.settling) return;
  if (inBanner) obey(pick, target.getAttribute("data-action"));
  else take(pick, target);
}

/** @param {Picking} pick @param {string | null} action */
function obey(pick, action) {
  if (action === "cancel") {
    goTo(pick, "cancelled");
  } else if (action === "skip") {
    if (pick.step === "send") pick.idle.push(still());
    goTo(pick, pick.step === "send" ? "stop" : pick.step === "stop" ? "answer" : "done");
  } else if (action === "submit") {
    const editor = findComposer()?.element;
    const send = firstMatches(pick.picked.send ?? []).at(-1);
    if (editor && editorText(editor)) act(() => (send ? pressButton(send) : pressEnter(editor)));
  }
}

/** @returns {Still} */
function still() {
  const root = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  const copies = root.querySelectorAll(ANY_BUTTON);
  const buttons = [...document.querySelectorAll(ANY_BUTTON)];
  return { root, hidden: new Set(buttons.flatMap((each, at) => (isShown(each) ? [] : copies[at]))) };
}

/** @param {Still} page @param {string} selector */
function matchesIn(page, selector) {
  return [...page.root.querySelectorAll(selector)].filter((each) => !page.hidden.has(each));
}

/** @param {string[]} selectors @param {(selector: string) => boolean} better */
function preferring(selectors, better) {
  return selectors.some(better) ? selectors.filter(better) : selectors;
}

/** A click may land on the editor's frame, or on a placeholder drawn over it. @param {Element} target */
function editorAt(target) {
  const editors = `${ANY_COMPOSER}, input[type='text'], input:not([type])`;
  const near = target.closest(ANY_BUTTON) ? null : target.parentElement;
  const clicked = target.getBoundingClientRect();
  const inside = (near ? outermost(shownMatches(editors, near)) : []).filter((editor) => {
    const box = editor.getBoundingClientRect();
    return box.left < clicked.right && clicked.left < box.right && box.top < clicked.bottom && clicked.top < box.bottom;
  });
  return target.closest(editors) ?? (inside.length === 1 ? inside[0] : null);
}

/** @param {Picking} pick @param {Element} target */
function take(pick, target) {
  const { picked, step, words } = pick;
  const again = (hint = words.wrong) => goTo(pick, step, hint);
  const button = target.closest(ANY_BUTTON);
  if (step === "composer") {
    const editor = editorAt(target);
    const selectors = editor ? selectorsFor(editor) : [];
    if (!selectors.length) return again();
    picked.composer = profile.composer = selectors;
    pick.idle.push(still());
    pick.settling = true;
    inTurn(() => revealSend(pick));
  } else if (step === "send") {
    const selectors = button && !isVoice(button) ? selectorsFor(button) : [];
    if (!selectors.length) return again();
    // Beside an empty composer, the same place may hold a voice button.
    picked.send = preferring(selectors, (each) => !matchesIn(pick.idle[0], each).some(isEnabled));
    pick.idle.push(still());
    goTo(pick, "stop");
  } else if (step === "stop") {
    // One that also fits an idle page would keep the bridge waiting for ever.
    const selectors = (button && !isVoice(button) ? selectorsFor(button) : [])
      .filter((each) => pick.idle.every((page) => !matchesIn(page, each).length));
    if (!button || !selectors.length) return again(words.not_stop);
    picked.stop = selectors;
    picked.send &&= preferring(picked.send, (each) => !button.matches(each));
    goTo(pick, "answer");
  } else if (step === "answer") {
    if (button) return again();
    pick.answer = target;
    goTo(pick, isReadAlready(target) ? "done" : "prompt");
  } else if (step === "prompt" && pick.answer) {
    if (takeMessages(picked, pick.answer, target)) goTo(pick, "done");
    else goTo(pick, "answer", words.wrong);
  }
}

/** Many sites show Send only beside text. A draft serves as that, and is left alone. @param {Picking} pick */
async function revealSend(pick) {
  const editor = findComposer()?.element;
  if (editor && !editorText(editor)) {
    pick.typed = true;
    await rewrite(editor, pick.words.message, []);
  }
  editor?.focus({ preventScroll: true });
  if (pick.step === "composer") goTo(pick, "send");
}

/** Selectors that a person wrote, and that still work, beat any made from one example. @param {Element} inAnswer */
function isReadAlready(inAnswer) {
  const answer = firstMatches(profile.answer).find((each) => each.contains(inAnswer));
  if (!answer || !profile.answer_text.length) return Boolean(answer);
  return firstMatches(profile.answer_text, answer).some((each) => each.contains(inAnswer));
}

/** @param {Picking["picked"]} picked @param {Element} inAnswer @param {Element} inPrompt */
function takeMessages(picked, inAnswer, inPrompt) {
  if (!inAnswer.isConnected || !precedes(inPrompt, inAnswer)) return false;
  const answer = messageSelector(inAnswer, inPrompt);
  const prompt = messageSelector(inPrompt, inAnswer);
  const box = answer && outermost(shownMatches(answer)).find((each) => each.contains(inAnswer));
  if (!answer || !box) return false;
  picked.answer = [answer];
  if (prompt) picked.prompt = [prompt];
  if (!firstMatches(profile.answer_text, box).length) {
    const text = textSelector(inAnswer, box);
    picked.answer_text = text ? [text] : [];
  }
  return true;
}
