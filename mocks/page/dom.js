/**
 * Building and updating elements. `data-ui` is the mock's own hook for styles and clicks: no real
 * site has it, so the bridge must never rely on it.
 *
 * @import { Attributes, Child, Style } from "./types.js"
 */
import { trusted } from "./setup.js";

/**
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) element.setAttribute(name, "");
    else if (typeof value === "string") element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/**
 * @param {Child[]} children
 * @returns {Node[]}
 */
export function present(children) {
  return children.flatMap((child) =>
    !child ? [] : typeof child === "string" ? new Text(child) : child,
  );
}

/**
 * @param {Attributes} attributes
 * @param {string} html Plain HTML, from the server.
 * @param {Style} style
 */
export function rendered(attributes, html, style = {}) {
  const element = h("div", { ...attributes, "data-ui": "answer" });
  element.innerHTML = trusted.createHTML(html);
  for (const [selector, redraw] of Object.entries(style)) {
    for (const part of element.querySelectorAll(selector)) {
      part.replaceWith(...present([redraw(part)].flat()));
    }
  }
  return element;
}

/**
 * A redesign: the names that selectors go by become a build tool's hashes.
 * @param {Element} root
 */
export function rename(root) {
  for (const element of [root, ...root.querySelectorAll("*")]) {
    if (element.parentElement?.closest("[data-ui=answer]")) continue;
    for (const { name, value } of [...element.attributes]) {
      if (["class", "id", "data-testid"].includes(name)) {
        element.setAttribute(name, value.replace(/\S+/g, hashed));
      } else if (name.startsWith("data-") && name !== "data-ui") {
        element.removeAttribute(name);
      }
    }
  }
}

/** @param {string} name */
function hashed(name) {
  let hash = 7;
  for (const character of name) hash = (hash * 31 + character.charCodeAt(0)) % 2 ** 31;
  return `x${hash.toString(36)}`;
}

/**
 * Make the children of `parent` look like `wanted`, reusing elements as a UI framework would.
 * @param {Node} parent
 * @param {Node[]} wanted
 */
export function morph(parent, wanted) {
  const existing = [...parent.childNodes];
  for (const surplus of existing.slice(wanted.length)) surplus.remove();
  wanted.forEach((next, at) => {
    const old = existing[at];
    if (!old) parent.appendChild(next);
    else if (old.isEqualNode(next)) return;
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName) {
      for (const { name } of [...old.attributes]) {
        if (!next.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of next.attributes) {
        // A strict CSP refuses the attribute.
        if (name === "style" && old instanceof HTMLElement) old.style.cssText = value;
        else old.setAttribute(name, value);
      }
      morph(old, [...next.childNodes]);
    } else old.replaceWith(next);
  });
}
