/**
 * A menu that opens on a click, as Ant Design's and Angular's do, and stands in for Radix's in an
 * installation without Node. It ignores Escape, and closes on a press outside it.
 * @import { Menu, MenuEntry } from "./types.js"
 */
import { h, morph } from "./dom.js";

/**
 * @param {HTMLElement} host
 * @param {() => Menu} describe
 * @returns {() => void} draws it again
 */
export function mountMenu(host, describe) {
  const [trigger, list] = [h("div"), h("div", { role: "menu" })];
  let open = false;
  let expanded = "";
  /** @type {MenuEntry[]} */
  let shown = [];

  function draw() {
    const { caption, attributes, entries } = describe();
    morph(trigger, [h("button", { type: "button", ...attributes }, caption)]);
    const all = entries.flatMap((one) => (one.text === expanded ? [one, ...(one.entries ?? [])] : one));
    shown = open ? all : [];
    const rows = shown.map(({ text, detail, attributes, disabled, inner, entries }) => {
      const roles = { role: "menuitem", "aria-haspopup": entries && "menu" };
      const look = { ...roles, "aria-disabled": disabled && "true", ...attributes };
      return h("div", look, h("div", inner, text), detail && h("div", {}, detail));
    });
    const kept = [...list.children];
    list.replaceChildren(...rows.map((row) => kept.find((old) => old.isEqualNode(row)) ?? row));
  }

  /** @param {boolean} wanted */
  function show(wanted) {
    open = wanted;
    expanded = "";
    if (!open) describe().closed?.();
    draw();
  }

  /** @param {Event} event */
  const entryAt = (event) => shown[[...list.children].findIndex((row) => event.composedPath().includes(row))];

  trigger.addEventListener("click", () => show(!open));
  list.addEventListener("click", (event) => {
    const entry = entryAt(event);
    if (!entry || entry.disabled) return;
    entry.chosen?.();
    if (entry.entries) expanded = entry.text;
    if (entry.entries || entry.stays) draw();
    else show(false);
  });
  list.addEventListener("keydown", (event) => entryAt(event)?.key?.(event.key));
  addEventListener("mousedown", (event) => open && !event.composedPath().includes(host) && show(false));
  host.append(trigger, list);
  draw();
  return draw;
}
