/**
 * How Qwen's page draws an answer: no `p`, code in Monaco, and citations with no address.
 * @import { Style } from "../page/types.js"
 */
import * as answer from "../page/answer.js";
import { h } from "../page/dom.js";

const { div } = answer;
const LINE_PX = 19;

/** Monaco reuses its lines, so they stand in no order. @param {string[]} lines */
function monaco(lines) {
  const drawn = lines.map((line, at) => {
    const row = div("view-line", h("span", {}, line.replaceAll(" ", "\u00a0")));
    row.style.top = `${at * LINE_PX}px`;
    return row;
  });
  const numbers = lines.map((_, at) => div("line-numbers", String(at + 1)));
  const view = h("div", { class: "view-lines", "aria-hidden": "true" }, ...drawn.reverse());
  view.style.height = `${lines.length * LINE_PX}px`;
  return h(
    "div",
    { class: "monaco-editor", role: "code" },
    h("textarea", { class: "ime-text-area", readonly: "true", "data-ui": "offscreen" }),
    h("div", { class: "margin", "aria-hidden": "true" }, ...numbers),
    view,
  );
}

/** @type {Style} */
export const style = {
  pre(block) {
    const { language, lines } = answer.codeIn(block);
    const actions = div("qwen-markdown-code-header-actions", h("span", { role: "img" }));
    return h(
      "pre",
      { class: "qwen-markdown-code" },
      div("qwen-markdown-code-header", div("", language), actions),
      div(`qwen-markdown-code-body ${language}`, h("section", {}, monaco(lines))),
    );
  },
  semantics: (both) => [both.firstChild, both.lastChild?.textContent],
  [answer.CITATION]: (link) =>
    h(
      "span",
      { class: "qwen-markdown-citation" },
      div("qwen-chat-markdown-tokens-hostname", answer.cited(link).host),
    ),
  p: (paragraph) => div("qwen-markdown-paragraph", ...paragraph.childNodes),
  "th, td": (cell) => h(cell.localName, {}, div("", ...cell.childNodes)),
};
