/**
 * Small stand-ins for the real editors, for an installation without Node. Like those, they keep a
 * state of their own, which only an input event updates.
 * @import { Editor, EditorName, EditorOptions } from "./types.js"
 */
import { h } from "./dom.js";

const CLASSES = { prosemirror: "ProseMirror", quill: "ql-editor", lexical: "" };

/**
 * @param {EditorName} name
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function mountPlain(name, host, { attributes, changed, escape }) {
  const element =
    name === "react"
      ? h("textarea", attributes)
      : h("div", {
          ...attributes,
          class: `${CLASSES[name]} ${attributes.class ?? ""}`.trim(),
          contenteditable: "true",
        });
  let state = "";

  function clear() {
    if (element instanceof HTMLTextAreaElement) element.value = "";
    else element.replaceChildren(h("p", {}, h("br")));
    state = "";
    changed();
  }

  /**
   * @param {Node} node
   * @returns {string}
   */
  function textOf(node) {
    if (node instanceof Text) {
      const literal = node.parentElement?.closest("[data-prompt-literal-paste]");
      return escape && !literal ? escape(node.data) : node.data;
    }
    if (node instanceof Element && node.hasAttribute("data-inline-selection-pill")) return "";
    if (node.nodeName === "BR") return node.nextSibling ? "\n" : "";
    const startsLine = ["P", "DIV"].includes(node.nodeName) && node.previousSibling;
    return (startsLine && node !== element ? "\n" : "") + [...node.childNodes].map(textOf).join("");
  }

  element.addEventListener("input", () => {
    state = element instanceof HTMLTextAreaElement ? element.value : textOf(element);
    changed();
  });
  element.addEventListener("paste", (event) => {
    if (element instanceof HTMLTextAreaElement) return;
    event.preventDefault();
    const lines = (event.clipboardData?.getData("text/plain") ?? "").split(/\r?\n/);
    const literal = { "data-prompt-literal-paste": true };
    if (!state) element.replaceChildren();
    element.append(...lines.map((line) => h("p", {}, line ? h("span", literal, line) : h("br"))));
    element.dispatchEvent(new Event("input"));
  });
  host.append(element);
  clear();
  const pill = { "data-inline-selection-pill": true, contenteditable: "false" };
  const pickTool = () => element.firstElementChild?.prepend(h("span", pill, "Web search"));
  return { text: () => state, clear, pickTool };
}
