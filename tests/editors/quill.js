/**
 * Quill, without formats.
 * @import { Editor, EditorOptions } from "../../mocks/page/types.js"
 */
import Quill from "quill";

// Quill predates Trusted Types. This reaches the page's own scripts, and no isolated world.
const policy = Reflect.get(window, "trustedTypes").createPolicy("editor", { createHTML: String });
const innerHTML = Object.getOwnPropertyDescriptor(Element.prototype, "innerHTML");
const parse = DOMParser.prototype.parseFromString;
Object.defineProperty(Element.prototype, "innerHTML", {
  set(html) {
    innerHTML?.set?.call(this, policy.createHTML(html));
  },
});
/** @type {(html: string, type: DOMParserSupportedType) => Document} */
DOMParser.prototype.parseFromString = function (html, type) {
  return parse.call(this, policy.createHTML(html), type);
};

/**
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function mount(host, { attributes: { class: classes, ...attributes }, changed }) {
  const quill = new Quill(host.appendChild(document.createElement("div")), { formats: [] });
  for (const [name, value] of Object.entries(attributes)) quill.root.setAttribute(name, value);
  quill.root.classList.add(...(classes?.split(" ") ?? []));
  quill.on("text-change", changed);
  // Quill ends every document with a newline of its own.
  return { text: () => quill.getText().slice(0, -1), clear: () => quill.setText("") };
}
