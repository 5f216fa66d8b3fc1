// Reading, emptying and filling an editor, whichever library runs it.

const BLOCKS = /^(P|DIV|LI|PRE|H[1-6]|BLOCKQUOTE|UL|OL)$/;

/** True while our own doing raises events, which must not pass for the person's. */
let acting = false;
/** How often the person has used the composer. */
const touches = { count: 0 };

/** A key can land in any pause, and then what the editor holds is no longer ours to replace. */
function touchesFromNow() {
  const before = touches.count;
  return () => touches.count !== before;
}

/** @template T @param {() => T} action */
function act(action) {
  const before = acting;
  acting = true;
  try {
    return action();
  } finally {
    acting = before;
  }
}

/** @param {number} ms @returns {Promise<void>} */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** @param {() => unknown} holds @param {number} ms */
async function waitFor(holds, ms) {
  const began = performance.now();
  while (!holds()) {
    const waited = performance.now() - began;
    if (waited >= ms) return false;
    await pause(waited < 200 ? 2 : 25);
  }
  return true;
}

/** @param {Element} element @returns {element is HTMLTextAreaElement | HTMLInputElement} */
function isField(element) {
  return element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
}

/** Lexical undoes changes to its DOM. @param {Element} element */
function guardsItsDom(element) {
  return element.hasAttribute("data-lexical-editor");
}

/** Tools that the person picked, which stand in the editor but are no text. @param {Element} editor */
function pillsOf(editor) {
  if (!profile.tool_pill.length) return [];
  return outermost(/** @type {HTMLElement[]} */ ([...editor.querySelectorAll(profile.tool_pill.join())]));
}

/** @param {Element} editor */
function editorText(editor) {
  if (isField(editor)) return editor.value;
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let line = null;
  const skipped = [".ProseMirror-widget", ...profile.tool_pill].join();
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  const walk = (/** @type {Node} */ parent) => {
    for (const node of parent.childNodes) {
      if (node instanceof Text) {
        if (node.data) line = (line ?? "") + node.data;
      } else if (node.nodeName === "BR") {
        // It ends a line and begins none, so a block's closing <br> adds nothing.
        lines.push(line ?? "");
        line = null;
      } else if (BLOCKS.test(node.nodeName)) {
        endLine();
        const before = lines.length;
        walk(node);
        endLine();
        if (lines.length === before) lines.push("");
      } else if (node instanceof Element && !node.matches(skipped)) {
        walk(node);
      }
    }
  };
  walk(editor);
  endLine();
  const text = lines.join("\n");
  // The editor puts a space after a pill.
  return pillsOf(editor).length && !text.trim() ? "" : text;
}

/** Editors show some spaces as no-break ones. @param {Element} editor @param {string} text */
function holdsText(editor, text) {
  const [shown, wanted] = [editorText(editor), text].map((each) => each.replaceAll("\u00a0", " "));
  return shown === wanted || (pillsOf(editor).length > 0 && shown === ` ${wanted}`);
}

/** @param {Element} editor */
function announceInput(editor) {
  editor.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText" }));
}

/** React tracks `value` on the element, and misses any change made through that. @param {HTMLTextAreaElement | HTMLInputElement} field @param {string} text */
function setFieldValue(field, text) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value")?.set?.call(field, text);
  announceInput(field);
}

/** @param {Element} editor @param {string} text @param {string | null} [attribute] */
function setParagraphs(editor, text, attribute = null) {
  const paragraphs = document.createDocumentFragment();
  for (const line of text.split("\n")) {
    const paragraph = paragraphs.appendChild(document.createElement("p"));
    if (!line) {
      paragraph.append(document.createElement("br"));
    } else if (attribute) {
      const literal = paragraph.appendChild(document.createElement("span"));
      literal.setAttribute(attribute, "");
      literal.append(line);
    } else {
      paragraph.append(line);
    }
  }
  paragraphs.firstElementChild?.prepend(...pillsOf(editor));
  editor.replaceChildren(paragraphs);
  announceInput(editor);
}

/** @param {Element} editor @param {string} text */
function pasteText(editor, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}

/** Editors learn of a selection from an event that comes a task later. @param {HTMLElement} editor */
async function selectTextOf(editor) {
  editor.focus({ preventScroll: true });
  if (isField(editor)) return editor.select();
  const range = document.createRange();
  range.selectNodeContents(editor);
  const pill = pillsOf(editor).at(-1);
  if (pill) range.setStartAfter(pill);
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  document.dispatchEvent(new Event("selectionchange"));
  await pause(0);
}

/** @param {HTMLElement} editor */
async function emptyEditor(editor) {
  if (!editorText(editor)) return true;
  const touched = touchesFromNow();
  if (isField(editor)) {
    act(() => setFieldValue(editor, ""));
  } else if (guardsItsDom(editor)) {
    await selectTextOf(editor);
    if (touched()) return false;
    const init = { inputType: "deleteContentBackward", bubbles: true, cancelable: true };
    act(() => editor.dispatchEvent(new InputEvent("beforeinput", init)));
  } else {
    act(() => setParagraphs(editor, ""));
  }
  await pause(0);
  if (touched()) return false;
  if (!editorText(editor)) return true;
  await selectTextOf(editor);
  if (touched()) return false;
  act(() => document.execCommand("delete"));
  return waitFor(() => !editorText(editor), 500);
}

/** @param {Element} editor @param {string} method */
function suits(editor, method) {
  if (method === "value") return isField(editor);
  if (method === "paragraphs") return !isField(editor) && !guardsItsDom(editor);
  return method === "insert" || !isField(editor);
}

/** @param {HTMLElement} editor @param {string} method @param {string} text @param {string | null} attribute */
async function writeBy(editor, method, text, attribute) {
  if (isField(editor)) {
    act(() => setFieldValue(editor, text));
  } else if (method === "paragraphs") {
    act(() => setParagraphs(editor, text, attribute));
  } else {
    await selectTextOf(editor);
    const pieces = profile.paste_chars && text.match(new RegExp(`.{1,${profile.paste_chars}}`, "gsu"));
    for (const piece of pieces || [text]) act(() => pasteText(editor, piece));
  }
}

/** An editor judges a change in a later task, and may then undo or alter it. @param {Element} editor @param {string} text */
async function keeps(editor, text) {
  if (!isField(editor)) await pause(0);
  return waitFor(() => holdsText(editor, text), 500);
}
