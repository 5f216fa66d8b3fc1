// Finding the page's controls: by the profile's selectors in order, then by their meaning.

/**
 * @typedef {"project_link" | "temporary" | "throttle" | "tool_pill"
 *   | "file_input" | "file_menu" | "uploading" | "remove_file"
 *   | "composer" | "send" | "stop" | "ignore" | "attachment" | "logged_out" | "challenge"
 *   | "choice" | "prompt" | "answer" | "answer_text" | "reasoning" | "not_text" | "done" | "busy"
 *   | "answer_error" | "code_block" | "inline_code" | "card" | "generated_image"} SelectorKey
 * @typedef {Record<SelectorKey, string[]> & {
 *   fill: string[], enter_sends: boolean, mouse_clicks: boolean, paste_chars: number | null,
 *   literal_attribute: string | null }} Profile
 * @typedef {{ element: HTMLElement, guessed: boolean }} Found
 */

/** @type {SelectorKey[]} */
const SELECTOR_KEYS = [
  "project_link", "temporary", "throttle", "tool_pill", "file_input", "file_menu", "uploading", "remove_file",
  "composer", "send", "stop", "ignore", "attachment", "logged_out", "challenge", "choice",
  "prompt", "answer", "answer_text", "reasoning", "not_text", "done", "busy", "answer_error",
  "code_block", "inline_code", "card", "generated_image",
];
const ANY_COMPOSER = "textarea, [contenteditable='true'], [contenteditable='plaintext-only']";
const ANY_SEND = "button[type='submit'], [data-testid*='send' i], [data-testid*='submit' i], "
  + "[id*='send' i], [aria-label^='send' i]";
const ANY_BUTTON = "button, [role='button'], input[type='submit']";
const FILE_NAME = /\S\.[a-z][a-z\d]{0,4}$/i;
// Bare text could as well be a host or a product, so there only a usual file type counts.
const USUAL_FILE_NAME =
  /\S\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|md|[ct]sv|json|ya?ml|xml|html?|log|py|zip|png|jpe?g|gif|webp)$/i;
const FILE_SIZE = /^(\S+ ?[·•] ?)?\d+([.,]\d+)? ?([KMG]i?B|[KMG]o|[КМГ]Б)$/i;
const THUMBNAIL = "img[src^='data:image/']:not([src^='data:image/svg'])";
const THUMBNAIL_PX = 40; // an icon is smaller
const REMOVE_FILE = /^(remove|delete) (file|attachment|image)|^удалить (файл|вложение)|^(移除|删除)(文件|附件)/i;
const VOICE = /voice|speech|dictat|microphone|\bmic\b|голос|диктов|语音|語音|听写/i;

/** @type {Profile} */
let profile;
/** @type {string[]} */
const badSelectors = [];

/** One mistyped selector must not disable the others. @param {Profile} given */
function configure(given) {
  profile = given;
  for (const key of SELECTOR_KEYS) {
    profile[key] = profile[key].filter((selector) => {
      try {
        document.createDocumentFragment().querySelector(selector);
        return true;
      } catch {
        badSelectors.push(selector);
        return false;
      }
    });
  }
}

/** @param {Element} element @param {string[]} selectors */
function within(element, selectors) {
  return selectors.some((selector) => element.closest(selector));
}

/** @param {Element} element */
function isShown(element) {
  return element.checkVisibility({ checkVisibilityCSS: true });
}

/**
 * @param {string} selector @param {ParentNode} [root]
 * @returns {HTMLElement[]} the matches that are visible and no decoys
 */
function shownMatches(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)])
    .filter((element) => isShown(element) && !within(element, profile.ignore));
}

/** The matches of the first selector that has any. @param {string[]} selectors @param {ParentNode} [root] */
function firstMatches(selectors, root = document) {
  for (const selector of selectors) {
    const elements = shownMatches(selector, root);
    if (elements.length) return elements;
  }
  return [];
}

/** @param {SelectorKey} key */
function shows(key) {
  return firstMatches(profile[key]).length > 0;
}

/** @param {HTMLElement[]} elements */
function outermost(elements) {
  /** @type {HTMLElement[]} */
  const kept = [];
  for (const element of elements) {
    if (!kept.at(-1)?.contains(element)) kept.push(element);
  }
  return kept;
}

/** @param {HTMLElement[]} candidates @returns {Found | null} */
function theOnly(candidates) {
  return candidates.length === 1 ? { element: candidates[0], guessed: true } : null;
}

/** @param {Element} element */
function isEditable(element) {
  return element.matches(`${ANY_COMPOSER}, input`) && !element.matches("[readonly]");
}

/** @returns {Found | null} */
function findComposer() {
  // The last, because a message that is being edited has an editor too.
  const named = firstMatches(profile.composer).at(-1);
  if (named) {
    const element = isEditable(named) ? named : shownMatches(ANY_COMPOSER, named)[0];
    return element ? { element, guessed: false } : null;
  }
  return theOnly(outermost(shownMatches(ANY_COMPOSER)).filter((element) =>
    isEditable(element) && !within(element, [...profile.answer, "[aria-hidden='true']"])));
}

/** The composer's form, or else its nearest box that holds buttons. */
function composerArea() {
  const composer = findComposer()?.element;
  let area = composer?.closest("form") ?? composer?.parentElement;
  const buttons = [ANY_BUTTON, ...profile.send].join(); // a Send may be a bare `div`
  while (area && !area.querySelector(buttons)) area = area.parentElement;
  return area === document.body || area === document.documentElement ? null : area;
}

/** @param {string} selector */
function buttonsByComposer(selector) {
  const area = composerArea();
  return area ? shownMatches(selector, area).filter((element) => element.matches(ANY_BUTTON)) : [];
}

/** Chips often stand in a row above the box that holds the editor and its buttons. */
function attachmentArea() {
  let area = composerArea();
  const wider = area?.parentElement;
  const messages = [...profile.prompt, ...profile.answer];
  if (area && wider && !area.matches("form") && !wider.matches("body, main")
    && messages.length && !wider.querySelector(messages.join())) area = wider;
  return area;
}

/** No site marks these well, so besides the profile's selectors their usual signs count. */
function holdsAttachment() {
  if (shows("attachment")) return true;
  const area = attachmentArea();
  if (!area) return false;
  const label = (/** @type {Element} */ element) => element.getAttribute("aria-label") ?? "";
  const labels = shownMatches("button[aria-label]", area).map(label);
  // "NAME" beside "Remove NAME", in whatever language.
  const removable = (/** @type {string} */ name) => labels.some((each) => each !== name && each.includes(name));
  return shownMatches("img[src^='blob:']", area).length > 0
    || shownMatches("[role='group'][aria-label]", area).some((chip) => FILE_NAME.test(label(chip)))
    || labels.some((each) => REMOVE_FILE.test(each) || USUAL_FILE_NAME.test(each) || (FILE_NAME.test(each) && removable(each)))
    || shownMatches(THUMBNAIL, composerArea() ?? area).some((image) => image.offsetHeight >= THUMBNAIL_PX)
    || labelsFile(area);
}

/**
 * A chip with no role or label still shows its file's name or size. Below the editor only its own
 * form counts, since a project lists its files there.
 * @param {Element} area
 */
function labelsFile(area) {
  const editor = findComposer()?.element;
  if (!editor) return false;
  const draft = editorText(editor);
  const walker = document.createTreeWalker(area, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node && (area.matches("form") || precedes(node, editor)); node = walker.nextNode()) {
    const text = node.textContent?.trim() ?? "";
    const holder = node.parentElement;
    if (!holder || editor.contains(node) || !(USUAL_FILE_NAME.test(text) || FILE_SIZE.test(text))) continue;
    // Some editors measure themselves on a copy of the draft.
    if (!draft.includes(text) && isShown(holder)
      && !within(holder, ["a", ANY_MENU, ...profile.ignore, ...profile.prompt, ...profile.answer])) return true;
  }
  return false;
}

/** @param {Element} element */
function isVoice(element) {
  const names = ["aria-label", "data-testid", "title", "id"];
  return names.some((attribute) => VOICE.test(element.getAttribute(attribute) ?? ""));
}

/** @param {Element} element */
function isEnabled(element) {
  return !element.matches(":disabled, .disabled, [class*='--disabled']") && !element.closest("[aria-disabled='true']");
}

/** @param {boolean} guess @param {(element: HTMLElement) => boolean} [fits] @returns {Found | null} */
function findSend(guess, fits = () => true) {
  const stopButton = findStop(guess)?.element;
  const sends = (/** @type {HTMLElement} */ element) => !element.contains(stopButton ?? null)
    && !stopButton?.contains(element) && !isVoice(element);
  for (const [rank, selector] of profile.send.entries()) {
    const element = shownMatches(selector).findLast((each) => sends(each) && (!rank || fits(each)));
    if (element) return { element, guessed: false };
  }
  return guess ? theOnly(buttonsByComposer(ANY_SEND).filter(sends).filter(fits)) : null;
}

/** @param {boolean} [guess] */
function isBusy(guess = false) {
  if (findStop(guess)) return true;
  // A mark that has stuck on an earlier answer says nothing of the present.
  const marker = firstMatches(profile.busy).at(-1);
  if (!marker) return false;
  const prompt = messages("prompt").at(-1);
  return !prompt || marker.contains(prompt) || !precedes(marker, prompt) || !within(marker, profile.answer);
}
