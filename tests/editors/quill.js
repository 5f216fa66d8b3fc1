/**
 * Quill, without formats.
 * @import { Editor, EditorOptions } from "../../mocks/page/types.js"
 */
import Quill from "quill";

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
