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

const SLICE_MS = 8;
const PICTURE = "img:not([alt*='avatar' i], [class*='avatar' i], [src*='avatar' i])";
const MESSAGE_ID = /^(id|data-.*(message|msg)-id)$/;

/** @type {Mark | null} */
let mark = null;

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

/** @param {HTMLElement[]} elements @param {Snapshot | null} before */
function lastIsNew(elements, before) {
  const last = elements.at(-1);
  if (!last || !before) return Boolean(last);
  if (last.textContent !== before.text) return last !== before.last;
  return last !== before.last && Boolean(before.last?.isConnected || elements.length > before.count);
}

/** @param {Mark} turn @param {Conversation} shown */
function locate(turn, { prompts, answers, answersTo }) {
  const isFresh = (/** @type {HTMLElement} */ answer) => !turn.oldAnswers.has(identity(answer));
  const last = prompts.at(-1);
  if (!last) {
    const fresh = answers.filter(isFresh);
    const isNew = lastIsNew(fresh, turn.answers) || (turn.sawUnanswered && fresh.at(-1) !== turn.answers?.last);
    return isNew ? fresh.at(-1) : undefined;
  }
  if (!turn.anchor || !answersTo.has(turn.anchor)) {
    const isNew = lastIsNew(prompts, turn.prompts) || (turn.sawUnanswered && last !== turn.prompts?.last);
    turn.anchor = isNew && alike(turn.text, last.textContent ?? "") ? last : null;
  }
  return turn.anchor ? answersTo.get(turn.anchor)?.findLast(isFresh) : undefined;
}

function readTurn() {
  if (!mark) return null;
  const shown = conversation();
  const busy = isBusy(true);
  const lastAnswer = exchangesOf(shown).at(-1)?.answer;
  if (!lastAnswer || (profile.done.length && busy && !shown.done.has(lastAnswer))) mark.sawUnanswered = true;

  const { faultless } = mark;
  const answer = locate(mark, shown);
  const content = answer && contentOf(answer, shown);
  const after = mark.anchor ?? answer;
  const failure = after && firstMatches(profile.answer_error).findLast((each) => faultless || precedes(after, each));
  return {
    begun: Boolean(after) || busy,
    prompt: mark.text || (mark.anchor ? promptText(mark.anchor) : ""),
    html: content && !(content.bare && busy) ? content.html : "",
    reasoning_html: answer ? outermost(firstMatches(profile.reasoning, answer)).map((each) => serialize(each, [])).join("") : "",
    image: Boolean(answer?.querySelector(PICTURE)),
    cards: content?.cards ?? [],
    busy,
    done: Boolean(answer && shown.done.has(answer)),
    doubtful: content ? content.bare || content.partial : profile.answer_text.length > 0,
    guessed: Boolean(answer) && !shows("answer"),
    error: failure ? failure.innerText.trim().slice(0, 300) : null,
  };
}

/** Not a timer, which a hidden tab delays. @returns {Promise<unknown>} */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = (event) => {
      port1.close();
      resolve(event);
    };
    port2.postMessage(null);
  });
}

/** In slices, so that a send never waits for a long conversation. */
async function readConversation() {
  const shown = conversation();
  const unfinished = isBusy(true) ? shown.answers.at(-1) : undefined;
  const exchanges = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (const { prompt, answer } of exchangesOf(shown)) {
    if (performance.now() > sliceEnd) {
      await nextTask();
      sliceEnd = performance.now() + SLICE_MS;
    }
    const content = answer && contentOf(answer, shown);
    exchanges.push({
      prompt: prompt ? promptText(prompt) : "",
      html: content?.html ?? "",
      done: Boolean(answer && answer !== unfinished && shown.done.has(answer) && !content?.partial),
    });
  }
  return { exchanges };
}
