// A prompt's files in the composer: handing them over, seeing them taken, and taking them back.

/**
 * @typedef {object} Files
 * @property {{ name: string, size: number }[]} ours
 * @property {Set<Element | string>} buttonsBefore the composer's own and their labels: they remove no file
 * @property {number} signsBefore as `signsOf` counted before the last file
 * @property {Set<string>} alertsBefore
 * @property {number} chips how many files could be removed when the last one was taken
 * @property {number} removed
 * @property {boolean} unreadable the browser did not find the file that we named
 * @property {boolean} mixed the person has added a file too
 */

const MENU_MS = 2000;
const LATE_CHIP_MS = 4000; // a page can look idle for seconds after it was given a file
const CHIP_GONE_MS = 400;
const REMOVE_WORDS = /remov|delete|entfernen|supprimer|eliminar|quitar|rimuovi|удалить|видалити|移除|删除|削除|삭제/i;
const ANY_ALERT = "[role='alert'], [data-sonner-toast], mat-snack-bar-container";

/** @type {HTMLElement | undefined} */
let fileControl;
/** It outlasts its lease, as a late chip may. @type {AbortController | undefined} */
let fileWatch;

/** Hidden ones too, but none of a message's. @param {string[]} selectors */
function composerMatches(selectors) {
  const elsewhere = [...profile.ignore, ...profile.prompt, ...profile.answer];
  return selectors.flatMap((selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]))
    .filter((element) => !within(element, elsewhere));
}

/** Such a button often shows only under the pointer. @param {Files} files */
function removeButtons(files) {
  const named = [...new Set(composerMatches(profile.remove_file))];
  const labelled = /** @type {HTMLElement[]} */ ([...attachmentArea()?.querySelectorAll(ANY_BUTTON) ?? []])
    .filter((button) => {
      const label = button.ariaLabel ?? button.title;
      const words = files.ours.reduce((rest, { name }) => rest.replace(name, ""), label);
      return REMOVE_WORDS.test(words) && !files.buttonsBefore.has(label);
    });
  const send = findSend(true)?.element;
  return (named.length ? named : labelled)
    .filter((button) => !files.buttonsBefore.has(button) && !(send && (button.contains(send) || send.contains(button))));
}

/** A chip may leave the extension out. @param {Element} root @param {string} name */
function mentions(root, name) {
  const editor = findComposer()?.element;
  const names = [name, name.replace(/\.\w+$/, "")];
  return [root, ...root.querySelectorAll("*")].filter((element) => !editor?.contains(element)
    && (element.ariaLabel?.endsWith(name) || names.includes(element.getAttribute("alt") ?? element.textContent?.trim() ?? "")));
}

/** A number that grows when the page shows one more file. @param {Files} files */
function signsOf(files) {
  const area = attachmentArea();
  const named = area ? mentions(area, files.ours.at(-1)?.name ?? "").length + area.querySelectorAll("img").length : 0;
  return named + removeButtons(files).length + composerMatches(profile.attachment).length;
}

function alerts() {
  const texts = shownMatches(ANY_ALERT).map((element) => element.innerText.trim());
  return [...texts, blockingDialog()?.text ?? ""].filter(Boolean);
}

/** @returns {Files} */
function watchFiles() {
  fileWatch?.abort();
  fileWatch = new AbortController();
  const buttonsBefore = new Set([...attachmentArea()?.querySelectorAll(ANY_BUTTON) ?? []].flatMap((button) => [button, button.ariaLabel ?? ""]));
  /** @type {Files} */
  const files = { ours: [], buttonsBefore, signsBefore: 0, alertsBefore: new Set(), chips: 0, removed: 0, unreadable: false, mixed: false };
  addEventListener("change", ({ target }) => {
    for (const file of (target instanceof HTMLInputElement && target.files) || []) {
      const ours = files.ours.findLast(({ name }) => name.normalize() === file.name.normalize());
      // Chrome reports success for a path that it cannot read.
      if (ours) files.unreadable ||= file.size !== ours.size;
      else files.mixed = true;
    }
  }, { capture: true, signal: fileWatch.signal });
  return files;
}

/**
 * Finds the control that takes the next file.
 * @param {string} id @param {string} name @param {number} size @param {number} ms
 */
async function beginUpload(id, name, size, ms) {
  // A page that is still connecting may look as it does during an upload, and would lose the file.
  await waitFor(() => !isUploading() || "refusal" in heldLease(id), ms);
  const find = () => composerMatches(profile.file_input)[0];
  const menu = find() ? null : firstMatches(profile.file_menu).at(0);
  if (menu) pressWithMouse(menu);
  await waitFor(find, MENU_MS);
  const state = heldLease(id);
  if ("refusal" in state) return state;
  fileControl = find();
  if (!fileControl) return { control: null };
  const files = (state.held.files ??= watchFiles());
  files.ours.push({ name, size });
  files.signsBefore = signsOf(files);
  files.alertsBefore = new Set(alerts());
  if (!(fileControl instanceof HTMLInputElement)) return { control: "button" };
  fileControl.value = ""; // the same path twice raises no event
  return { control: "input", accept: fileControl.accept };
}

/** @param {string} id @param {number} ms how long the page may wait to be asked again */
function uploadState(id, ms) {
  const state = heldLease(id);
  if ("refusal" in state) return state;
  const { files } = state.held;
  if (!files || files.mixed) return { refusal: "touched" };
  state.held.abandonedAt = performance.now() + ms + ABANDONED_AFTER_MS;
  files.chips = removeButtons(files).length;
  const send = sendOf(state.held)?.element;
  return {
    shown: signsOf(files) > files.signsBefore,
    working: isUploading() || Boolean(send && !isEnabled(send)),
    unreadable: files.unreadable,
    alert: alerts().find((text) => !files.alertsBefore.has(text)) ?? null,
  };
}

function isUploading() {
  return composerMatches(profile.uploading).some(isShown);
}

/** Why the composer's files are not just this prompt's. @param {Files | null} files */
function filesRefusal(files) {
  if (!files) return holdsAttachment() ? "attachment" : null;
  if (files.mixed) return "attachment";
  return isUploading() || removeButtons(files).length < files.chips ? "file-lost" : null;
}

/** @param {Files} files */
function ourRemoveButton(files) {
  const buttons = removeButtons(files);
  return buttons.find((button) => {
    if (!files.mixed) return true;
    let chip = button;
    const isAlone = (/** @type {Element} */ box) => buttons.every((each) => each === button || !box.contains(each));
    while (chip.parentElement && chip !== attachmentArea() && isAlone(chip.parentElement)) chip = chip.parentElement;
    return files.ours.some(({ name }) => mentions(chip, name).length);
  });
}

/** Removes our chips, waiting `ms` for any that is yet to show. @param {Files} files @param {number} ms */
async function removeFiles(files, ms) {
  while (files.removed < files.ours.length && (await waitFor(() => ourRemoveButton(files), ms))) {
    const count = removeButtons(files).length;
    const button = ourRemoveButton(files);
    if (button) act(() => button.click());
    if (!(await waitFor(() => removeButtons(files).length < count, CHIP_GONE_MS))) break;
    files.removed += 1;
  }
}

/** Once only: a file that is there later is the person's. Says whether any of ours stayed. @param {Lease} held */
async function takeFilesBack(held) {
  const { files } = held;
  if (!files) return held.filesLeft;
  held.files = null;
  if (held.submitted && (await waitFor(() => !holdsAttachment(), CHIP_GONE_MS * 2))) return false;
  await removeFiles(files, 0);
  if (!held.submitted) inTurn(() => removeFiles(files, LATE_CHIP_MS));
  held.filesLeft = !files.mixed && holdsAttachment();
  return held.filesLeft;
}
