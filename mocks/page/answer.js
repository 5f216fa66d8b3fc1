/**
 * What the sites' styles share, to redraw an answer's code, maths and citations.
 * @import { Child } from "./types.js"
 */
import { h } from "./dom.js";

export const CITATION = "a[title^='citation ']";
export const INLINE_CODE = ":not(pre) > code";
export const FORMULA = ".katex-display, :not(.katex-display) > .katex";

/** @param {Element} block A `pre`, or an element around one. */
export function codeIn(block) {
  const code = block.querySelector("code");
  const text = (code?.textContent ?? "").replace(/\n$/, "");
  return { language: code?.className.replace("language-", "") ?? "", text, lines: text.split("\n") };
}

/** @param {Element} link */
export function cited(link) {
  const url = link.getAttribute("href") ?? "";
  const number = link.getAttribute("title")?.split(" ")[1] ?? "";
  return { url, number, title: link.textContent, host: URL.parse(url)?.host ?? "" };
}

/**
 * Take the MathML out of a formula, as the sites do that keep its TeX elsewhere.
 * @param {Element} formula
 */
export function withoutMathMl(formula) {
  const copy = /** @type {Element} */ (formula.cloneNode(true));
  const tex = copy.querySelector("annotation")?.textContent ?? "";
  copy.querySelector(".katex-mathml")?.remove();
  return { tex, glyphs: copy, display: copy.matches(".katex-display") };
}

/** @param {string} language */
export const capitalized = (language) => language.replace(/^./, (first) => first.toUpperCase());

/**
 * A `div` with a class, which is most of any site's markup.
 * @param {string} name
 * @param {Child[]} children
 */
export const div = (name, ...children) => h("div", { class: name || null }, ...children);

/** @param {Child[]} children The bar above a code block. */
export const toolbar = (...children) => h("div", { "data-ui": "toolbar" }, ...children);
