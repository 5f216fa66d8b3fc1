/**
 * How each of ChatGPT's pages draws code, maths, citations and components.
 * @import { Style } from "../page/types.js"
 */
import * as answer from "../page/answer.js";
import { h } from "../page/dom.js";
import { copyButton } from "../page/parts.js";
import { label } from "../page/setup.js";

const { div } = answer;

/** @param {string} language */
const header = (language) =>
  answer.toolbar(
    div("", answer.capitalized(language) || label("Plain text", "Обычный текст", "纯文本")),
    div("", copyButton(), h("button", { type: "button" }, label("Run", "Запустить", "运行"))),
  );

/** @type {Style} */
const components = {
  "[data-component=code]"(block) {
    const { language, lines } = answer.codeIn(block);
    const editor = h(
      "div",
      { class: "cm-content", contenteditable: "true", role: "textbox", "data-language": language },
      ...lines.map((line) => div("cm-line", line || h("br"))),
    );
    return div("", div("", header(language)), div("", div("chatgpt-code-scrollport", editor)));
  },
  "[data-component=draft]": (draft) =>
    h(
      "div",
      { "data-writing-block": "true" },
      answer.toolbar(h("button", { type: "button" }, label("Edit", "Изменить", "编辑")), copyButton()),
      h("div", { class: "ProseMirror", contenteditable: "true" }, ...draft.childNodes),
    ),
  [answer.CITATION](link) {
    const { url, title } = answer.cited(link);
    const pill = { "data-testid": "webpage-citation-pill" };
    return h("span", pill, h("a", { href: url, target: "_blank" }, h("span", {}, title)));
  },
};

/** @type {Style} */
export const classicStyle = {
  ...components,
  pre(block) {
    const { language, text } = answer.codeIn(block);
    const code = h("pre", { class: "cm-content" }, h("code", {}, text));
    const viewer = div("cm-editor", div("cm-scroller", code));
    return h("pre", {}, div("", div("", header(language)), div("", viewer)));
  },
};

/** @type {Style} */
export const shellStyle = {
  ...components,
  [answer.INLINE_CODE]: (code) =>
    h("span", { "data-markdown-copy": "inline-code" }, code.textContent),
  pre(block) {
    const { language, text } = answer.codeIn(block);
    return h(
      "div",
      { "data-markdown-copy": "code-block", "data-ui": "code" },
      h("div", { "data-markdown-copy": "exclude" }, header(language)),
      div("", h("code", {}, text)),
    );
  },
  [answer.FORMULA](formula) {
    const { tex, glyphs } = answer.withoutMathMl(formula);
    return h("span", { role: "math", "data-math-source": tex }, glyphs);
  },
};
