/**
 * Pieces that most layouts have.
 * @import { Attributes, View } from "./types.js"
 */
import { h } from "./dom.js";
import { label } from "./setup.js";

/**
 * A button with an icon and no text, as on the real sites.
 * @param {string} role
 * @param {string} name
 * @param {Attributes} [attributes]
 */
export function button(role, name, attributes = {}) {
  return h("button", { type: "button", "data-ui": role, "aria-label": name, ...attributes });
}

/** @param {Attributes} [attributes] */
export function voiceButton(attributes) {
  return button("voice", label("Start voice mode", "Голосовой режим", "语音模式"), attributes);
}

/** @param {Attributes} [attributes] */
export function copyButton(attributes) {
  return button("copy", label("Copy", "Копировать", "复制"), attributes);
}

/**
 * @param {View} view
 * @param {Attributes} attributes
 */
export function bubble(view, attributes) {
  return h("div", { ...attributes, "data-ui": "prompt" }, view.prompt);
}

/**
 * @param {View} view
 * @param {Attributes} [attributes]
 */
export function thoughts(view, attributes = {}) {
  const text = [view.reasoning, view.preamble].filter(Boolean).join("\n");
  return text && h("div", { ...attributes, "data-ui": "thoughts" }, text);
}

/** @param {View} view */
export function picture(view) {
  return view.image && h("img", { src: "/__mock/picture.svg", alt: "Generated image" });
}

/**
 * @param {View} view
 * @param {Attributes} [attributes]
 */
export function banner(view, attributes = {}) {
  const cause = view.state === "cut" ? "network" : view.error;
  return cause && h("div", { role: "alert", ...attributes }, `Something went wrong (${cause}).`);
}

/** @param {Attributes} attributes */
export function loginLink(attributes) {
  return h("a", attributes, label("Log in", "Войти", "登录"));
}
