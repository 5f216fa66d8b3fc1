// What the doctor asks of a page: which selectors hit, and how the page's controls are built.

/** @typedef {"profile" | "guess" | "none"} FoundBy */

const MAX_OUTLINED = 16;
const JUDGED_ANSWERS = 3;
const MAX_INNER_PARTS = 40;
const OUTLINED_VALUES = /^(class|role|type|contenteditable|aria-label|data-test-?id|data-.*(role|type|state))$/;

/** @type {FoundBy} */
let stopSeen = "none";
/** @type {MutationObserver | null} */
let stopLookout = null;

/** @param {Found | null} found @returns {FoundBy} */
function foundBy(found) {
  if (!found) return "none";
  return found.guessed ? "guess" : "profile";
}

/** Never its text. The bridge masks what is left. @param {Element} element */
function outlineOf(element) {
  const attributes = [...element.attributes].filter(({ name }) => name !== "style")
    .map(({ name, value }) => [name, OUTLINED_VALUES.test(name) ? value.slice(0, 200) : ""]);
  return { tag: element.localName, attributes };
}

function answerOutline() {
  const answer = messages("answer").at(-1);
  const parts = answer ? [answer, ...answer.querySelectorAll("div, button")] : [];
  return parts.slice(0, MAX_INNER_PARTS).map(outlineOf);
}

/** How the reading selectors do on the latest answers, of which one may be a picture or have failed. */
function readability() {
  const shown = conversation();
  const busy = isBusy(true);
  const finished = busy ? shown.answers.slice(0, -1) : shown.answers;
  const latest = finished.slice(-JUDGED_ANSWERS).map((answer) => ({ answer, ...contentOf(answer, shown) }));
  const textual = latest.filter(({ answer, bare, cards }) => !bare || !(cards.length || answer.querySelector(PICTURE)));
  /** @param {"prompt" | "answer"} kind @returns {FoundBy} */
  const by = (kind) => (shows(kind) ? "profile" : messages(kind).length ? "guess" : "none");
  return {
    prompt: by("prompt"),
    answer: by("answer"),
    busy,
    judged: textual.length,
    text: textual.some(({ bare, html }) => html && !bare),
    done: latest.some(({ answer }) => shown.done.has(answer)),
    partial: Boolean(latest.at(-1)?.partial),
  };
}

function survey() {
  const hits = SELECTOR_KEYS.flatMap((key) => profile[key].map((selector) => ({
    key,
    selector,
    present: document.querySelectorAll(selector).length,
    shown: shownMatches(selector).length,
  })));
  return {
    composer: foundBy(findComposer()),
    send: foundBy(findSend(true)),
    stop: foundBy(findStop(true)),
    busy: isBusy(),
    has_draft: Boolean(readDraft().draft),
    bad_selectors: badSelectors,
    hits,
    editors: shownMatches(ANY_COMPOSER).slice(-MAX_OUTLINED).map(outlineOf),
    buttons: buttonsByComposer(ANY_BUTTON).slice(-MAX_OUTLINED).map(outlineOf),
    answer: answerOutline(),
  };
}

/** Stop may show for less time than a poll takes. @param {number} ms */
function lookOutForStop(ms) {
  stopSighting();
  stopSeen = "none";
  const lookout = new MutationObserver(() => {
    const now = foundBy(findStop(true));
    if (now !== "none") stopSeen = now;
    if (now === "profile") lookout.disconnect();
  });
  lookout.observe(document, { subtree: true, childList: true, attributes: true });
  setTimeout(() => lookout.disconnect(), ms);
  stopLookout = lookout;
}

function stopSighting() {
  stopLookout?.disconnect();
  return { stop: stopSeen };
}
