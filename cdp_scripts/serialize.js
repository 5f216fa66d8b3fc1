// An answer's DOM, reduced to the markup that Markdown can express.

const KEPT_TAGS = /^(p|div|h[1-6]|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|strong|b|em|i|del|s|code|a)$/;
const OTHER_BLOCKS = /^(dl|dt|dd|section|article|header|footer|figure|figcaption|details|summary)$/;
const SENTENCE = "p, li, td, h1, h2, h3, h4, h5, h6";
const COLUMN_HEADER = "th, [role='columnheader']";
const GRID_CELL = "[role='columnheader'], [role='rowheader'], [role='cell'], [role='gridcell']";
const SCREEN_READER_ONLY = ".sr-only, [class*='visually-hidden']";
const NEVER_TEXT = `svg, script, style, template, [aria-hidden='true'], ${SCREEN_READER_ONLY}`;
const TEX_ATTRIBUTES = ["data-math", "data-math-source", "data-latex"];
const TEX_HOLDER = TEX_ATTRIBUTES.map((name) => `[${name}]`).join();
const FORMULA = `.katex, .katex-display, math, mjx-container, ${TEX_HOLDER}`;
const DISPLAY_FORMULA = ".katex-display, [display='block'], [display='true']";
const RULE = "hr, [role='separator']:empty, div[data-orientation='horizontal']:empty";
const MAX_DEPTH = 64;
const MAX_CARD_NAME = 100;

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Element} element */
function isRendered(element) {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}

/** Whether only a closed `details` hides it. @param {Element} element */
function isFolded(element) {
  return Boolean(element.parentElement?.closest("details:not([open])")) && getComputedStyle(element).display !== "none";
}

/** The source of a formula, or "" if the page does not keep it. @param {Element} formula */
function texOf(formula) {
  const holder = formula.closest(TEX_HOLDER) ?? formula.querySelector(TEX_HOLDER);
  const given = TEX_ATTRIBUTES.map((name) => holder?.getAttribute(name)).find(Boolean)
    ?? formula.querySelector("annotation[encoding*='tex']")?.textContent;
  // A sanitizer that removes the annotation's tags leaves its text at the end of the MathML.
  const last = (formula.closest("math") ?? formula.querySelector("math"))?.lastChild;
  return (given ?? (last instanceof Text ? last.data : "")).trim();
}

/** @param {Element} formula */
function formulaHtml(formula) {
  const source = texOf(formula);
  if (!source) return escapeHtml((formula.querySelector(".katex-html") ?? formula).textContent ?? "");
  const display = formula.matches(`${DISPLAY_FORMULA}, div`) || formula.querySelector(DISPLAY_FORMULA);
  return `<tex${display ? " display" : ""}>${escapeHtml(source)}</tex>`;
}

/** @param {Element} card */
function cardName(card) {
  const title = card.getAttribute("title") ?? card.querySelector("[title]:not(button, button *)")?.getAttribute("title");
  const shown = card instanceof HTMLElement ? card.innerText : "";
  return (title || shown.trim().split("\n")[0] || card.localName).trim().slice(0, MAX_CARD_NAME);
}

/** Some renderers draw emphasis with a styled span. @param {Element} span @param {string} html */
function withEmphasis(span, html) {
  const own = getComputedStyle(span);
  const around = getComputedStyle(span.parentElement ?? span);
  const bold = span.matches(".font-bold") || (Number(own.fontWeight) >= 600 && Number(around.fontWeight) < 600);
  const italic = span.matches(".italic") || (own.fontStyle === "italic" && around.fontStyle !== "italic");
  const slanted = italic ? `<em>${html}</em>` : html;
  return bold ? `<strong>${slanted}</strong>` : slanted;
}

/** @param {Element} element */
function attributesOf(element) {
  if (element instanceof HTMLAnchorElement && /^(https?|mailto):/.test(element.href)) {
    const written = element.getAttribute("href") ?? "";
    return ` href="${escapeHtml(/^\w+:/.test(written) ? written : element.href)}"`;
  }
  return element instanceof HTMLOListElement ? ` start="${element.start}"` : "";
}

/**
 * Whether a button's words are the answer's: a column that sorts, or a name that opens a panel.
 * A citation or an action has an icon, smaller type, or a box of its own.
 * @param {Element} button
 */
function holdsWords(button) {
  if (button.closest(COLUMN_HEADER)) return true;
  const sentence = button.closest(SENTENCE);
  if (!sentence || button.querySelector("svg, img, mat-icon") || !/\p{L}/u.test(button.textContent ?? "")) return false;
  for (let box = button.parentElement; box && box !== sentence; box = box.parentElement) {
    if (getComputedStyle(box).display !== "inline") return false;
  }
  const { fontSize } = getComputedStyle(sentence);
  return [button, ...button.querySelectorAll("*")].every((each) => getComputedStyle(each).fontSize === fontSize);
}

/** A table drawn as a grid, which may have no rows, and an empty column for its buttons. @param {string[]} cells @param {number} width */
function gridHtml(cells, width) {
  const columns = [...Array(width).keys()].filter((column) => cells.some((cell, index) => index % width === column && hasText(cell)));
  let html = "";
  for (let start = 0; start < cells.length; start += width) {
    html += `<tr>${columns.map((column) => `<td>${cells[start + column] ?? ""}</td>`).join("")}</tr>`;
  }
  return `<table>${html}</table>`;
}

/** @param {string} html */
function hasText(html) {
  return Boolean(html.replace(/<[^>]*>/g, "").trim());
}

/** @param {Element} root @param {string[]} skipped */
function serialize(root, skipped) {
  const unwanted = [NEVER_TEXT, ...skipped].join(",");
  const { languages, headers } = codeBlocksIn(root);
  const is = (/** @type {Element} */ element, /** @type {string[]} */ selectors) =>
    selectors.some((selector) => element.matches(selector));
  /** @param {Node} node @param {number} depth @returns {string} */
  const walk = (node, depth) => {
    if (node instanceof Text) {
      const text = escapeHtml(node.data);
      const keepsLines = text.includes("\n") && text.trim() && node.parentElement
        && getComputedStyle(node.parentElement).whiteSpace.startsWith("pre");
      return keepsLines ? text.replaceAll("\n", "<br>") : text;
    }
    if (!(node instanceof Element)) return "";
    if (node !== root && !isRendered(node) && !isFolded(node)) return "";
    if (node.matches(FORMULA)) return formulaHtml(node);
    if (node !== root && is(node, profile.card)) return `<p>${escapeHtml(cardName(node))}</p>`;
    if (node !== root && (node.matches(unwanted) || headers.has(node))) return "";
    if (node !== root && node.matches("button, [role='button']") && !holdsWords(node)) return "";
    const tag = OTHER_BLOCKS.test(node.localName) ? "div" : node.localName;
    const language = languages.get(node);
    if (language !== undefined) {
      return `<pre lang="${escapeHtml(language)}"><code>${escapeHtml(codeText(node))}</code></pre>`;
    }
    if (is(node, profile.inline_code)) return `<code>${escapeHtml(node.textContent ?? "")}</code>`;
    // An editable draft keeps its subject in a field.
    if (node instanceof HTMLTextAreaElement) return `<p>${escapeHtml(node.value).replaceAll("\n", "<br>")}</p>`;
    if (node instanceof HTMLInputElement && node.type === "checkbox") return node.checked ? "[x]" : "[ ]";
    if (tag === "br") return "<br>";
    if (node.matches(RULE)) return "<hr>";
    if (depth > MAX_DEPTH) return escapeHtml(node.textContent ?? "");
    const width = node.matches(":is([role='table'], [role='grid']):not(table)") && node.querySelectorAll("[role='columnheader']").length;
    if (width) return gridHtml([...node.querySelectorAll(GRID_CELL)].map((cell) => walk(cell, depth + 1)), width);
    const inner = [...node.childNodes].map((child) => walk(child, depth + 1)).join("");
    if (tag === "span" && node !== root) return withEmphasis(node, inner);
    // Without its tag 10³ would read 103. One that holds a link is a citation.
    if ((tag === "sup" || tag === "sub") && hasText(inner) && !inner.includes("<a ")) return `<${tag}>${inner}</${tag}>`;
    return KEPT_TAGS.test(tag) ? `<${tag}${attributesOf(node)}>${inner}</${tag}>` : inner;
  };
  const html = walk(root, 0);
  return hasText(html) ? html : "";
}
