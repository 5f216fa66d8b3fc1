// Reading answers from the page, and telling this turn's from the earlier ones.
//
// Pages remount, clone and drop old messages, so neither an element's identity nor a count is
// enough alone. The anchor is this turn's prompt; its answer is the last one that follows it.

/**
 * @typedef {object} Mark
 * @property {string} text the prompt
 * @property {Snapshot | null} prompts how things stood before the turn; null if we came late
 * @property {Snapshot | null} answers
 * @property {Set<string>} oldAnswers
 * @property {HTMLElement | null} anchor
 * @property {boolean} sawUnanswered
 * @property {boolean} faultless no error showed before the turn, so any is its own, wherever it stands
 * @typedef {{ count: number, last: HTMLElement | undefined, text: string }} Snapshot
 */

const ANY_MESSAGE = {
  prompt: ["[data-message-author-role='user']", "[data-role='user']", "[data-testid*='user-message']"],
  answer: ["[data-message-author-role='assistant']", "[data-role='assistant']", "[data-testid*='assistant']"],
};
const PICTURE = "img:not([alt*='avatar' i], [class*='avatar' i], [src*='avatar' i])";
const MESSAGE_ID = /^(id|data-.*(message|msg)-id)$/;

/** @type {Mark | null} */
let mark = null;

/** @param {"prompt" | "answer"} kind */
function messages(kind) {
  const named = firstMatches(profile[kind]);
  if (named.length) return outermost(named);
  const fitting = ANY_MESSAGE[kind].map((each) => shownMatches(each)).filter((found) => found.length);
  return fitting.length === 1 ? outermost(fitting[0]) : [];
}

/** @param {HTMLElement[]} elements @returns {Snapshot} */
function snapshot(elements) {
  const last = elements.at(-1);
  return { count: elements.length, last, text: last?.textContent ?? "" };
}

/** The site's own id of a message, which a clone shares. @param {Element} answer */
function identity(answer) {
  const ids = [...answer.attributes].filter((each) => MESSAGE_ID.test(each.name) && /\d/.test(each.value));
  return ids.length ? `${ids.map((each) => each.value)}:${answer.textContent}` : "";
}

/** @param {string} text */
function markTurn(text) {
  const answers = messages("answer");
  markLate(text);
  Object.assign(/** @type {Mark} */ (mark), {
    prompts: snapshot(messages("prompt")),
    answers: snapshot(answers),
    faultless: !shows("answer_error"),
    oldAnswers: new Set(answers.slice(-8).map(identity).filter(Boolean)),
  });
}

/** For a turn that is already on the page. @param {string} text */
function markLate(text) {
  mark = {
    text, prompts: null, answers: null, oldAnswers: new Set(), anchor: null, sawUnanswered: false, faultless: false,
  };
}

/** Loose, since a page may render a prompt as Markdown, fold it, or add labels. @param {string} one @param {string} other */
function alike(one, other) {
  const covers = (/** @type {string} */ whole, /** @type {string} */ part) => {
    const words = part.slice(0, 2000).match(/\p{L}{1,8}/gu)?.slice(0, 12) ?? [];
    return words.filter((word) => whole.includes(word)).length * 2 >= words.length;
  };
  return covers(one, other) || covers(other, one);
}

/** @param {Node} first @param {Node} second */
function precedes(first, second) {
  return Boolean(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** @param {HTMLElement[]} elements @param {Snapshot | null} before */
function lastIsNew(elements, before) {
  const last = elements.at(-1);
  if (!last || !before) return Boolean(last);
  if (last.textContent !== before.text) return last !== before.last;
  return last !== before.last && Boolean(before.last?.isConnected || elements.length > before.count);
}

/** @param {HTMLElement} prompt @param {HTMLElement[]} prompts @param {HTMLElement[]} answers */
function answerTo(prompt, prompts, answers) {
  const next = prompts[prompts.indexOf(prompt) + 1];
  return answers.findLast((each) => precedes(prompt, each) && (!next || precedes(each, next)));
}

/** A done marker counts on this answer, around it, or after it and before any other message. @param {HTMLElement} answer @param {HTMLElement[]} others */
function isDone(answer, others) {
  const next = others.filter((each) => precedes(answer, each) && !answer.contains(each));
  return profile.done.some((selector) => [...document.querySelectorAll(selector)].some((marker) => {
    if (within(marker, profile.ignore) || !isRendered(marker)) return false;
    if (answer.contains(marker)) return true;
    if (marker.contains(answer)) return others.filter((each) => each !== answer && marker.contains(each)).length <= 1;
    return precedes(answer, marker) && next.every((each) => precedes(marker, each) && !marker.contains(each));
  }));
}

/** @param {HTMLElement} answer */
function answerParts(answer) {
  const parts = outermost(firstMatches(profile.answer_text, answer))
    .filter((part) => !within(part, profile.reasoning));
  return shows("choice") ? parts.slice(0, 1) : parts;
}

/** @param {HTMLElement} answer @param {HTMLElement[]} parts */
function answerHtml(answer, parts) {
  const skipped = [...profile.not_text, ...profile.reasoning, ...profile.answer_error];
  return (parts.length ? parts : [answer])
    .map((part) => serialize(part, skipped)).filter(Boolean).map((html) => `<div>${html}</div>`).join("");
}

/** @param {Mark} turn @param {HTMLElement[]} prompts @param {HTMLElement[]} answers */
function locate(turn, prompts, answers) {
  const last = prompts.at(-1);
  if (!last) {
    if (!lastIsNew(answers, turn.answers) && !(turn.sawUnanswered && answers.at(-1) !== turn.answers?.last)) {
      return undefined;
    }
    return answers.at(-1);
  }
  if (!turn.anchor || !prompts.includes(turn.anchor)) {
    const isNew = lastIsNew(prompts, turn.prompts) || (turn.sawUnanswered && last !== turn.prompts?.last);
    turn.anchor = isNew && alike(turn.text, last.textContent ?? "") ? last : null;
  }
  return turn.anchor ? answerTo(turn.anchor, prompts, answers) : undefined;
}

function readTurn() {
  if (!mark) return null;
  const prompts = messages("prompt");
  const answers = messages("answer");
  const all = [...prompts, ...answers];
  const lastPrompt = prompts.at(-1);
  const lastAnswer = lastPrompt ? answerTo(lastPrompt, prompts, answers) : answers.at(-1);
  if (!lastAnswer || (profile.done.length && isBusy(true) && !isDone(lastAnswer, all))) mark.sawUnanswered = true;

  const { oldAnswers, faultless } = mark;
  const answer = locate(mark, prompts, answers.filter((each) => !oldAnswers.size || !oldAnswers.has(identity(each))));
  const parts = answer ? answerParts(answer) : [];
  const done = Boolean(answer && isDone(answer, all));
  const busy = isBusy(true);
  const bare = !parts.length && profile.answer_text.length > 0;
  const after = mark.anchor ?? answer;
  const failure = after && firstMatches(profile.answer_error).findLast((each) => faultless || precedes(after, each));
  return {
    begun: Boolean(after) || busy,
    prompt: mark.text || (mark.anchor?.innerText.trim() ?? ""),
    html: answer && !(bare && busy) ? answerHtml(answer, parts) : "",
    reasoning_html: answer ? outermost(firstMatches(profile.reasoning, answer)).map((each) => serialize(each, [])).join("") : "",
    image: Boolean(answer?.querySelector(PICTURE)),
    busy,
    done,
    // Monaco draws only the lines that are on screen.
    doubtful: bare || Boolean(answer?.querySelector(".monaco-editor")),
    guessed: Boolean(answer) && !shows("answer"),
    error: failure ? failure.innerText.trim().slice(0, 300) : null,
  };
}

function readConversation() {
  const prompts = messages("prompt");
  const answers = messages("answer");
  const all = [...prompts, ...answers];
  const busy = isBusy(true);
  const exchange = (/** @type {string} */ prompt, /** @type {HTMLElement | undefined} */ answer) => {
    const last = answer === answers.at(-1);
    return {
      prompt,
      html: answer ? answerHtml(answer, answerParts(answer)) : "",
      done: Boolean(answer && !(last && busy) && isDone(answer, all) && !answer.querySelector(".monaco-editor")),
    };
  };
  return {
    exchanges: prompts.length
      ? prompts.map((each) => exchange(each.innerText.trim(), answerTo(each, prompts, answers)))
      : answers.map((each) => exchange("", each)),
  };
}
