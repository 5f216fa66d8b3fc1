/**
 * Lexical, for plain text.
 * @import { Editor, EditorOptions } from "../../mocks/page/types.js"
 */
import { registerPlainText } from "@lexical/plain-text";
import { $createParagraphNode, $getRoot, createEditor } from "lexical";

/**
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function mount(host, { attributes, changed }) {
  const element = host.appendChild(document.createElement("div"));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.contentEditable = "true";
  const editor = createEditor({ onError: reportError });
  editor.setRootElement(element);
  registerPlainText(editor);
  editor.registerTextContentListener(changed);

  function clear() {
    editor.update(() => $getRoot().clear().append($createParagraphNode()), { discrete: true });
  }

  clear();
  return { text: () => editor.read(() => $getRoot().getTextContent()), clear };
}
