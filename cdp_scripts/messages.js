// The messages that a page shows: which answer follows which prompt, and what each holds.

/**
 * @typedef {object} Conversation
 * @property {HTMLElement[]} prompts
 * @property {HTMLElement[]} answers
 * @property {Map<HTMLElement, HTMLElement[]>} answersTo each prompt's, in order
 * @property {Set<HTMLElement>} done the answers that the page marks as finished
 * @property {HTMLElement | undefined} undecided the answer that holds two candidates to choose from
 */

const ANY_MESSAGE = {
  prompt: ["[data-message-author-role='user']", "[data-role='user']", "[data-testid*='user-message']"],
  answer: ["[data-message-author-role='assistant']", "[data-role='assistant']", "[data-testid*='assistant']"],
};
// Monaco draws only the lines that are on screen. CodeMirror leaves a gap for those it has not drawn.
const PARTLY_DRAWN = ".monaco-editor, .cm-gap";

/** @param {"prompt" | "answer"} kind */
function messages(kind) {
  const named = firstMatches(profile[kind]);
  if (named.length) return outermost(named);
  const fitting = ANY_MESSAGE[kind].map((each) => shownMatches(each)).filter((found) => found.length);
  return fitting.length === 1 ? outermost(fitting[0]) : [];
}

/** Its cost grows with the number of siblings, so it must not be asked of every message. @param {Node} first @param {Node} second */
function precedes(first, second) {
  return Boolean(first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/** One pass over messages and done markers, in the document's order. @returns {Conversation} */
function conversation() {
  const prompts = messages("prompt");
  const answers = messages("answer");
  /** @type {Conversation} */
  const shown = {
    prompts,
    answers,
    answersTo: new Map(prompts.map((each) => [each, []])),
    done: new Set(),
    undecided: shows("choice") ? answers.at(-1) : undefined,
  };
  const isAnswer = new Set(answers);
  const markers = new Set(profile.done.flatMap((selector) => [...document.querySelectorAll(selector)])
    .filter((marker) => isRendered(marker) && !within(marker, profile.ignore)));
  const anyOfThem = [...profile.prompt, ...profile.answer, ...profile.done, ...ANY_MESSAGE.prompt, ...ANY_MESSAGE.answer];

  /** @type {Map<Element, HTMLElement[]>} the messages inside each marker */
  const wrapped = new Map();
  /** @type {Map<Element, HTMLElement>} the answer that each marker is inside, or directly after */
  const trailed = new Map();
  /** @type {HTMLElement | undefined} */
  let prompt;
  /** @type {HTMLElement | undefined} */
  let answer;
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(anyOfThem.join()))) {
    if (isAnswer.has(element)) {
      answer = element;
      if (prompt) shown.answersTo.get(prompt)?.push(element);
    } else if (shown.answersTo.has(element)) {
      [prompt, answer] = [element, undefined];
    } else {
      if (answer && markers.has(element)) trailed.set(element, answer);
      continue;
    }
    for (let /** @type {Element | null} */ around = element; around; around = around.parentElement) {
      if (markers.has(around)) (wrapped.get(around) ?? wrapped.set(around, []).get(around))?.push(element);
    }
  }
  for (const [marker, before] of trailed) if (!wrapped.has(marker)) shown.done.add(before);
  // A marker around several turns says nothing of any.
  for (const inside of wrapped.values()) {
    const oneTurn = prompts.length ? inside.slice(1).every((each) => isAnswer.has(each)) : inside.length <= 2;
    if (oneTurn) for (const each of inside) if (isAnswer.has(each)) shown.done.add(each);
  }
  return shown;
}

/** Each prompt with its last answer; or the answers alone, where no prompt is found. @param {Conversation} shown */
function exchangesOf({ prompts, answers, answersTo }) {
  return prompts.length
    ? prompts.map((prompt) => ({ prompt, answer: answersTo.get(prompt)?.at(-1) }))
    : answers.map((answer) => ({ prompt: undefined, answer }));
}

/** Without the labels and buttons that stand before or after it. @param {HTMLElement} prompt */
function promptText(prompt) {
  let text = prompt.innerText.trim();
  const extras = outermost(shownMatches([SCREEN_READER_ONLY, "button", ...profile.not_text].join(), prompt))
    .map((each) => (each.innerText ?? "").trim());
  for (const extra of extras) if (text.startsWith(extra)) text = text.slice(extra.length).trim();
  for (const extra of extras.reverse()) if (extra && text.endsWith(extra)) text = text.slice(0, -extra.length).trim();
  return text;
}

/** @param {HTMLElement} answer */
function answerParts(answer) {
  for (const selector of profile.answer_text) {
    const parts = outermost(shownMatches(selector, answer).filter((part) => !within(part, profile.reasoning)));
    if (parts.length) return parts;
  }
  return [];
}

/**
 * `bare`: the profile's `answer_text` missed, so the text is the whole message's.
 * `partial`: the page does not hold all of it.
 * @param {HTMLElement} answer @param {Conversation} shown
 */
function contentOf(answer, shown) {
  const parts = answerParts(answer).slice(0, answer === shown.undecided ? 1 : undefined);
  const roots = parts.length ? parts : [answer];
  const skipped = [...profile.not_text, ...profile.reasoning, ...profile.answer_error];
  const inText = (/** @type {string} */ selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)])
    .filter((each) => isRendered(each) && !within(each, profile.reasoning));
  return {
    html: roots.map((root) => serialize(root, skipped)).filter(Boolean).map((html) => `<div>${html}</div>`).join(""),
    cards: outermost(shownMatches([...profile.card, "iframe"].join(), answer)).map(cardName),
    bare: !parts.length && profile.answer_text.length > 0,
    partial: inText(PARTLY_DRAWN).length > 0 || inText(FORMULA).some((formula) => !texOf(formula)),
  };
}
