// Finding a modal dialog of the page's own, behind which a person could not send.

/** @typedef {{ text: string, throttle: boolean }} Dialog */

const ANY_DIALOG = "dialog[open], [role='dialog'], [role='alertdialog'], [aria-modal='true']";
const THROTTLE_WORDS = /too many requests|rate limit|слишком много запросов|请求过[多于]/i;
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
    ?? (backdrop || disabled ? dialogs.at(-1) : null)
    ?? (editor && backdrop && unmarkedDialog(backdrop, editor, middle));
  const text = element?.innerText.replace(/\s+/g, " ").trim() || element?.ariaLabel;
  if (!text && !throttle) return null;
  const whole = text ?? "";
  return {
    text: whole.length > DIALOG_TEXT_CHARS ? `${whole.slice(0, DIALOG_TEXT_CHARS)}…` : whole,
    throttle: Boolean(throttle) || THROTTLE_WORDS.test(whole),
  };
}

/** What lies over the editor and nearly all of the window. @param {HTMLElement | undefined} editor */
function backdropOver(editor) {
  const box = editor?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
  for (const element of document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2)) {
    if (editor && (element.contains(editor) || editor.contains(element))) break;
    const { width, height } = element.getBoundingClientRect();
    const floats = ["fixed", "absolute"].includes(getComputedStyle(element).position);
    if (floats && width * height >= 0.9 * innerWidth * innerHeight) return element;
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
  return box.querySelector("[role='menu'], [role='listbox']") ? null : box;
}
