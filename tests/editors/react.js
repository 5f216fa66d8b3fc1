/**
 * A controlled React textarea.
 * @import { Editor, EditorOptions } from "../../mocks/page/types.js"
 */
import { createElement } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

/**
 * @param {HTMLElement} host
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function mount(host, { attributes: { class: className, ...attributes }, changed }) {
  const root = createRoot(host);
  let state = "";

  /** @param {string} value */
  function set(value) {
    state = value;
    /** @param {import("react").ChangeEvent<HTMLTextAreaElement>} event */
    const onChange = (event) => set(event.target.value);
    root.render(createElement("textarea", { ...attributes, className, value, onChange }));
    changed();
  }

  const clear = () => flushSync(() => set(""));
  clear();
  return { text: () => state, clear };
}
