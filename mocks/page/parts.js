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

/**
 * @param {View} view
 * @param {(id: string) => string} address The real site's host and path, here a path of the mock's.
 * @param {boolean} [asBlob] The page fetches it, and shows it from a `blob:` address.
 */
export function pictures(view, address, asBlob = false) {
  function image(/** @type {string} */ id) {
    const src = asBlob ? blobOf(id, address(id)) : address(id);
    return h("img", { src, "data-ui-image": id, alt: "Generated image", width: "96", height: "96", loading: "lazy" });
  }
  return view.images && h("div", {}, ...view.images.map(image));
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

/** @type {Map<string, string | null>} */
const blobs = new Map();

/**
 * Null until it is fetched. The element is then looked up, since a redraw may have kept an older one.
 * @param {string} id
 * @param {string} address
 */
function blobOf(id, address) {
  if (!blobs.has(id)) {
    blobs.set(id, null);
    fetch(address).then(async (reply) => {
      const url = URL.createObjectURL(await reply.blob());
      blobs.set(id, url);
      for (const shown of document.querySelectorAll(`[data-ui-image="${id}"]`)) shown.setAttribute("src", url);
    });
  }
  return blobs.get(id);
}
