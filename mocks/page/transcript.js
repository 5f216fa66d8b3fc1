/**
 * The turns in the page.
 * @import { Layout, View } from "./types.js"
 */
import { h, morph, rename } from "./dom.js";
import { setup } from "./setup.js";

export class Transcript {
  element = h("div", { "data-ui": "turns" });
  /** @type {View[]} */
  views = [];
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  #dropped = 0;

  /** @param {Layout} layout */
  constructor(layout) {
    this.layout = layout;
  }

  /** @param {View[]} views */
  reset(views) {
    this.views = [];
    this.#dropped = 0;
    this.#rows.clear();
    this.element.replaceChildren();
    for (const view of views) this.add(view);
  }

  /** @param {View} view */
  add(view) {
    const row = h("div", { "data-ui": "turn" });
    this.views.push(view);
    this.#rows.set(view.key, row);
    this.element.append(row);
    this.update(view);
    for (const [key, old] of [...this.#rows].slice(0, -(setup.keep_turns ?? Infinity))) {
      old.remove();
      this.#rows.delete(key);
      this.views.shift();
      this.#dropped += 1;
    }
  }

  /** @param {View} view */
  update(view) {
    const row = this.#rows.get(view.key);
    const index = this.views.findLastIndex((one) => one.key === view.key);
    if (!row) return;
    this.views[index] = view;
    row.dataset.ui = view.state === "generating" ? "running" : "turn";
    const done = setup.done_marker && ["finished", "stopped"].includes(view.state);
    const wanted = h("div", {}, ...this.layout.turn(view, done, this.#dropped + index));
    if (setup.renamed === "page") rename(wanted);
    morph(row, [...wanted.childNodes]);
    this.element.scrollTop = this.element.scrollHeight;
  }

  dropLast() {
    this.#rows.get(this.views.pop()?.key ?? "")?.remove();
  }

  /** Make the earlier turns look new, as a page that renders its list again does. */
  disturb() {
    if (setup.old_answers === "kept") return;
    for (const row of this.#rows.values()) {
      const copies = [...row.childNodes].map((node) => node.cloneNode(true));
      if (setup.old_answers === "remounted") row.replaceChildren(...copies);
      else return row.append(...copies.slice(-1));
    }
  }
}
