// An answer's DOM, reduced to the markup that Markdown can express.

const KEPT_TAGS = /^(p|div|h[1-6]|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|strong|b|em|i|del|s|code|a)$/;
const NEVER_TEXT = "button, [role='button'], svg, script, style, template, textarea, .sr-only, [aria-hidden='true']";
const RULE = "hr, [role='separator']:empty, div[data-orientation='horizontal']:empty";
const MAX_DEPTH = 64;
const MAX_CODE_LABEL = 30;

/** @param {string} text */
function escapeHtml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** @param {Element} element */
function isRendered(element) {
  return element.checkVisibility() || getComputedStyle(element).display === "contents";
}

/** @param {Element} element */
function texOf(element) {
  if (!element.matches(".katex, .katex-display, math, [data-math]")) return null;
  const source = element.getAttribute("data-math")
    ?? element.querySelector("annotation[encoding*='tex']")?.textContent;
  if (!source) return null;
  const display = element.matches(".katex-display, [display='block'], div") ? " display" : "";
  return `<tex${display}>${escapeHtml(source)}</tex>`;
}

/** Sites put a header and a copy button inside the block, around the code. @param {HTMLElement} block */
function codeOf(block) {
  const editorLines = [...block.querySelectorAll(".cm-line, .view-line")];
  const code = /** @type {HTMLElement} */ ([...block.querySelectorAll("code")].at(-1) ?? block);
  const text = editorLines.length
    ? editorLines.map((line) => line.textContent?.replaceAll("\u00a0", " ")).join("\n")
    : code.querySelector("br, div") ? code.innerText : code.textContent;
  const language = /\blang(?:uage)?-([\w+#.-]+)/.exec(`${code.className} ${block.className}`)?.[1]
    ?? block.closest("[data-language]")?.getAttribute("data-language") ?? "";
  return `<pre lang="${escapeHtml(language)}"><code>${escapeHtml(text ?? "")}</code></pre>`;
}

/** Inline code never ends in a line break. @param {Element} element */
function isCodeBlock(element) {
  return element.matches("pre, .monaco-editor")
    || (element.matches("div > code:only-child") && Boolean(element.textContent?.endsWith("\n")));
}

/** The bar with the language and a copy button, where it stands beside the block. @param {Element} element */
function isCodeHeader(element) {
  const block = element.nextElementSibling;
  if (element.localName !== "div" || !block || element.parentElement?.childElementCount !== 2) return false;
  let code = block;
  while (!isCodeBlock(code) && code.childElementCount === 1) code = code.children[0];
  return isCodeBlock(code) && Boolean(element.querySelector("button") && !element.querySelector("p, pre, code"))
    && (element.textContent ?? "").length <= MAX_CODE_LABEL;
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

/** @param {Element} root @param {string[]} skipped */
function serialize(root, skipped) {
  const unwanted = [NEVER_TEXT, ...skipped].join(",");
  /** @param {Node} node @param {number} depth @returns {string} */
  const walk = (node, depth) => {
    if (node instanceof Text) {
      const text = escapeHtml(node.data);
      const keepsLines = text.includes("\n") && text.trim() && node.parentElement
        && getComputedStyle(node.parentElement).whiteSpace.startsWith("pre");
      return keepsLines ? text.replaceAll("\n", "<br>") : text;
    }
    if (!(node instanceof Element)) return "";
    const tex = texOf(node);
    if (tex) return tex;
    if (node !== root && (node.matches(unwanted) || !isRendered(node) || isCodeHeader(node))) return "";
    const tag = node.localName;
    if (node instanceof HTMLElement && isCodeBlock(node)) return codeOf(node);
    if (node instanceof HTMLInputElement && node.type === "checkbox") return node.checked ? "[x]" : "[ ]";
    if (tag === "br") return "<br>";
    if (node.matches(RULE)) return "<hr>";
    if (depth > MAX_DEPTH) return escapeHtml(node.textContent ?? "");
    const inner = [...node.childNodes].map((child) => walk(child, depth + 1)).join("");
    if (tag === "span" && node !== root) return withEmphasis(node, inner);
    return KEPT_TAGS.test(tag) ? `<${tag}${attributesOf(node)}>${inner}</${tag}>` : inner;
  };
  const html = walk(root, 0);
  return html.replace(/<[^>]*>/g, "").trim() ? html : "";
}
