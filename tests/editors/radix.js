/**
 * Radix's dropdown menu, on which several sites build their pickers.
 * @import { Menu, MenuEntry } from "../../mocks/page/types.js"
 */
import * as Radix from "@radix-ui/react-dropdown-menu";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const BOX = { background: "white", border: "1px solid gray" };

/** @param {MenuEntry["attributes"]} attributes */
const props = ({ class: className, ...others } = {}) => ({ ...others, className });

/**
 * @param {MenuEntry} entry
 * @returns {import("react").ReactElement}
 */
function item({ text, detail, attributes, disabled, chosen, stays, key, entries, inner }) {
  const content = [
    createElement("div", props(inner), text),
    detail && createElement("div", null, detail),
  ];
  if (entries) {
    const box = createElement(Radix.SubContent, { style: BOX }, ...entries.map(item));
    return createElement(
      Radix.Sub,
      null,
      createElement(Radix.SubTrigger, props(attributes), ...content),
      createElement(Radix.Portal, null, box),
    );
  }
  /** @param {Event} event */
  const onSelect = (event) => {
    if (stays) event.preventDefault();
    chosen?.();
  };
  /** @param {import("react").KeyboardEvent} event */
  const onKeyDown = (event) => key?.(event.key);
  const handlers = { ...props(attributes), disabled, onSelect, onKeyDown };
  return createElement(Radix.Item, handlers, ...content);
}

/**
 * @param {HTMLElement} host
 * @param {() => Menu} describe
 * @returns {() => void} draws it again
 */
export function mountMenu(host, describe) {
  const root = createRoot(host);
  function draw() {
    const { caption, attributes, entries, closed } = describe();
    const box = createElement(Radix.Content, { style: BOX }, ...entries.map(item));
    root.render(
      createElement(
        Radix.Root,
        { onOpenChange: (open) => open || closed?.() },
        createElement(Radix.Trigger, props(attributes), caption),
        createElement(Radix.Portal, null, box),
      ),
    );
  }
  draw();
  return draw;
}
