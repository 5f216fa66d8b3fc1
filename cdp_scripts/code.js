// Code blocks in an answer: their text, their language, and the header that is no part of either.

/**
 * @typedef {object} CodeBlocks
 * @property {Map<Element, string>} languages of each element that holds a block's text
 * @property {Set<Element>} headers
 */

const CODE_EDITOR = ".monaco-editor, .cm-content";
const NOT_CODE = "button, [role='button'], svg, [aria-hidden='true'], .linenumber, .line-number";
const PROSE = "p, li, table, blockquote, h1, h2, h3, h4, h5, h6, pre, code, .katex, .cm-content, .monaco-editor";
const LANGUAGE_CLASS = /\blang(?:uage)?-([\w+#.-]+)/;
const LANGUAGE_NAME = /^[a-z][\w+#.-]*$/;
const MAX_CODE_LABEL = 40;
const MAX_HEADER_PARTS = 6;

/** The element that holds the text of the block at `element`, if that is one. @param {Element} element */
function codeBody(element) {
  if (element.parentElement?.closest(CODE_EDITOR)) return null;
  if (element.matches(CODE_EDITOR)) return element;
  if (element.querySelector(`pre, ${CODE_EDITOR}`)) return null;
  if (element.localName === "pre") {
    const inner = outermost([...element.querySelectorAll("code")]);
    return inner.length === 1 ? inner[0] : element;
  }
  if (element.closest("pre") || element.parentElement?.closest("code")) return null;
  // Inline code never ends in a line break.
  const alone = element.matches("div > code:only-child") && element.textContent?.endsWith("\n");
  return alone || within(element, profile.code_block) ? element : null;
}

/** @param {Node} node @returns {string} */
function textOutsideButtons(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(NOT_CODE)) return "";
  return node.localName === "br" ? "\n" : [...node.childNodes].map(textOutsideButtons).join("");
}

/** @param {Element} body */
function codeText(body) {
  const lines = /** @type {HTMLElement[]} */ ([...body.querySelectorAll(".cm-line, .view-lines .view-line")]);
  if (lines.length) {
    // Monaco reuses its lines, so only their offsets give their order. It draws spaces as no-break ones.
    const top = (/** @type {HTMLElement} */ line) => parseFloat(line.style.top) || 0;
    const text = lines.sort((one, other) => top(one) - top(other)).map((line) => line.textContent).join("\n");
    return body.matches(".monaco-editor") ? text.replaceAll("\u00a0", " ") : text;
  }
  const isRow = (/** @type {Node} */ node) => node instanceof Element
    && (node.matches("div, .line") || !getComputedStyle(node).display.startsWith("inline"));
  const rows = [...body.childNodes];
  if (rows.length < 2 || !rows.every(isRow)) return textOutsideButtons(body);
  return `${rows.map((row) => textOutsideButtons(row).replace(/\n$/, "")).join("\n")}\n`;
}

/** @param {Element} body */
function declaredLanguage(body) {
  const classes = `${body.className} ${body.closest("pre")?.className ?? ""}`;
  return LANGUAGE_CLASS.exec(classes)?.[1] ?? body.closest("[data-language]")?.getAttribute("data-language") ?? "";
}

/**
 * The nearest short label before a block's text. A sentence can stand there too, so it counts only
 * beside a button, inside what is known to be the block, or if it repeats the declared language.
 * @param {Element} body @param {Element} root
 */
function codeHeader(body, root) {
  const hasButton = (/** @type {Element} */ element) => element.matches(ANY_BUTTON) || element.querySelector(ANY_BUTTON);
  for (let inner = body; inner !== root && inner.parentElement; inner = inner.parentElement) {
    const box = inner.parentElement;
    if (box.matches("li, blockquote, td, p") || box.childElementCount > MAX_HEADER_PARTS) break;
    const beside = [...box.children].filter((each) => each !== inner);
    if (beside.some((each) => each.matches(PROSE) || each.querySelector(PROSE))) break;
    const header = beside.find((each) => textOutsideButtons(each).trim());
    if (!header) continue;
    const label = textOutsideButtons(header).trim();
    if (label.length > MAX_CODE_LABEL || !precedes(header, inner)) break;
    const certain = within(box, ["pre", ...profile.code_block]) || hasButton(header)
      || (box !== root && beside.some(hasButton)) || label.toLowerCase() === declaredLanguage(body);
    return certain ? { header, label } : null;
  }
  return null;
}

/** @param {Element} root @returns {CodeBlocks} */
function codeBlocksIn(root) {
  const languages = new Map();
  const headers = new Set();
  for (const element of root.querySelectorAll(`pre, code, ${CODE_EDITOR}`)) {
    const body = codeBody(element);
    if (!body) continue;
    const found = codeHeader(body, root);
    if (found) headers.add(found.header);
    // A label such as "Plain text" or "代码段" names no language.
    const label = found?.label.toLowerCase() ?? "";
    languages.set(body, declaredLanguage(body) || (LANGUAGE_NAME.test(label) ? label : ""));
  }
  return { languages, headers };
}
