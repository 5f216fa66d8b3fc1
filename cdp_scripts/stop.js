// Finding and pressing Stop. Many sites use one button for Send and Stop, and put others whose
// label begins with "Stop" beside it, so a selector's match alone is not enough.

const ANY_STOP = "[data-testid*='stop' i], [id*='stop' i], [aria-label^='stop' i]";
const STOPS_THE_ANSWER = /^stop\W*$|generat|stream|respon|answer|repl(y|ies)|think|messag|output|research|task/i;
const STOPS_PLAYBACK = new RegExp(
  "read|aloud|audio|play|lectur|leitura|lettura|vorles|wiedergab|czyta|odtwarz|okuma|đọc"
  + "|чтени|читан|озвуч|воспроизв|відтвор|朗读|朗讀|播放|読み上げ|再生|읽기|재생", "i");
const STOPS_CAPTURE = new RegExp(
  "dict[aeé]|diktat|diktier|dettat|ditado|record|enregistr|aufnahme|graba|grava|registraz|partage|comparti|freigabe"
  + "|запис|демонстрац|录音|錄音|録音|共享|共有|音声|받아쓰기|녹음", "i");

/** How the button looked when it was last pressed as Send. */
let sendFace = "";

/** What a button shows, without the classes that follow hover and focus. @param {Element} button */
function faceOf(button) {
  const names = ["aria-label", "data-testid", "title", "type"].map((name) => button.getAttribute(name));
  return JSON.stringify([names, /stop/i.test(button.className), button.innerHTML]);
}

/** Runs on every click, ours too. @param {Event} event */
function rememberSend(event) {
  const button = findSend(true)?.element;
  if (event.target instanceof Node && button?.contains(event.target) && readDraft().draft.trim()) {
    sendFace = faceOf(button);
  }
}

/** A selector that fits a label's beginning also fits "Stop reading". @param {Element} button @param {string} selector */
function stopsSomethingElse(button, selector) {
  const label = button.getAttribute("aria-label") ?? "";
  if (!selector.includes("aria-label") || selector.includes(label)) return false;
  return STOPS_PLAYBACK.test(label) || STOPS_CAPTURE.test(label) || (/^stop\s/i.test(label) && !STOPS_THE_ANSWER.test(label));
}

/** @param {boolean} guess @returns {Found | null} */
function findStop(guess) {
  const fits = (/** @type {Element} */ button, /** @type {string} */ selector) =>
    !isVoice(button) && !stopsSomethingElse(button, selector) && faceOf(button) !== sendFace;
  for (const selector of profile.stop) {
    const element = shownMatches(selector).findLast((each) => fits(each, selector));
    if (element) return { element, guessed: false };
  }
  return guess ? theOnly(buttonsByComposer(ANY_STOP).filter((each) => fits(each, ANY_STOP))) : null;
}

/**
 * A button that Send's selectors fit too is pressed only on evidence that it has turned into Stop:
 * it is named so, it has changed since it sent, or the answer's request is still open.
 * @param {boolean} streaming
 */
function pressStop(streaming) {
  const button = findStop(true)?.element;
  if (!button || button.matches(":disabled")) return false;
  const couldSend = [...profile.send, ANY_SEND].some((selector) => button.matches(selector));
  const named = button.matches(`${ANY_STOP}, [class*='stop' i]`);
  if (couldSend && !named && !sendFace && !streaming) return false;
  pressButton(button);
  return true;
}
