// Finding a modal dialog of the page's own, behind which a person could not send.

/** @typedef {{ text: string, throttle: boolean }} Dialog */

const ANY_DIALOG = "dialog[open], [role='dialog'], [role='alertdialog'], [aria-modal='true']";
const ANY_MENU = "[role='menu'], [role='listbox']";
const THROTTLE_WORDS = new RegExp(
  "too many requests|rate limit|zu viele anfragen|trop de (requêtes|demandes)|demasiadas solicitudes"
  + "|muitas solicitações|troppe richieste|слишком много запросов|забагато запитів"
  + "|[请請]求[过過][多于於]|リクエストが多すぎ|요청이 너무 많", "i");
const DIALOG_TEXT_CHARS = 160;

/** A cookie bar has a dialog's role too, so what counts is whether the page is blocked. @returns {Dialog | null} */
function blockingDialog() {
  const throttle = firstMatches(profile.throttle)[0];
  const editor = findComposer()?.element;
  const dialogs = shownMatches(ANY_DIALOG).filter((each) => !editor || !each.contains(editor));
  const backdrop = backdropOver(editor);
  const disabled = editor && (editor.closest("[inert]") || getComputedStyle(editor).pointerEvents === "none");
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const element = throttle
    ?? dialogs.findLast((each) => each.matches(":modal"))
    ?? dialogs.findLast((each) => each.contains(middle) && (backdrop || disabled || each.ariaModal === "true"))
    ?? (backdrop || disabled ? dialogs.findLast(isOnTop) : null)
    ?? (editor && backdrop && unmarkedDialog(backdrop, editor, middle));
  const text = element && wordsOf(element);
  if (!text && !throttle) return null;
  const whole = text || "";
  return {
    text: whole.length > DIALOG_TEXT_CHARS ? `${whole.slice(0, DIALOG_TEXT_CHARS)}…` : whole,
    throttle: Boolean(throttle) || THROTTLE_WORDS.test(whole),
  };
}

/** A cookie bar under another's backdrop is not what blocks the page. @param {Element} dialog */
function isOnTop(dialog) {
  const { x, y, width, height } = dialog.getBoundingClientRect();
  const hit = document.elementFromPoint(x + width / 2, y + height / 2);
  return !hit || dialog.contains(hit);
}

/** Consent screens and human checks keep their words in a shadow root or a frame. @param {HTMLElement} box */
function wordsOf(box) {
  const parts = box.shadowRoot ? [...box.shadowRoot.children] : [box];
  const shown = parts.map((part) => (part instanceof HTMLElement && isRendered(part) ? part.innerText : "")).join(" ");
  const frame = box instanceof HTMLIFrameElement ? box : shownMatches("iframe", box.shadowRoot ?? box).at(0);
  return shown.replace(/\s+/g, " ").trim() || box.ariaLabel || (frame && (frame.title || "…"));
}

/** @param {Element} element */
function coversWindow(element) {
  const { width, height } = element.getBoundingClientRect();
  const floats = ["fixed", "absolute"].includes(getComputedStyle(element).position);
  return floats && width * height >= 0.9 * innerWidth * innerHeight;
}

/** What lies over the editor and nearly all of the window. @param {HTMLElement | undefined} editor */
function backdropOver(editor) {
  const box = editor?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  for (const element of document.elementsFromPoint(x, y)) {
    if (editor && (element.contains(editor) || editor.contains(element))) break;
    const shadow = element.shadowRoot;
    const inside = shadow?.elementsFromPoint(x, y).filter((each) => shadow.contains(each)) ?? [];
    if ([element, ...inside].some(coversWindow)) return element;
  }
  return null;
}

/**
 * A box with no role, in the backdrop or on it. An open menu has a backdrop too, and halts nothing.
 * @param {Element} backdrop @param {HTMLElement} editor @param {Element | null} middle
 */
function unmarkedDialog(backdrop, editor, middle) {
  let box = backdrop.textContent?.trim() ? backdrop : middle;
  while (box?.parentElement && !box.parentElement.contains(editor)) box = box.parentElement;
  if (!(box instanceof HTMLElement) || box.contains(editor)) return null;
  return box.matches(ANY_MENU) || (box.shadowRoot ?? box).querySelector(ANY_MENU) ? null : box;
}
