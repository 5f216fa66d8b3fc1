/** Dialogs, a menu and a cookie bar. As on the sites, a script can still click Send behind them. */
import { h } from "./dom.js";

const TERMS = "We have updated our terms. Accept them to go on.";
const SCREEN = { position: "fixed", inset: "0", background: "#0008" };
const BOX = { position: "fixed", inset: "35% 30%", background: "white", pointerEvents: "auto" };
const BAR = { position: "fixed", inset: "auto 0 0", height: "30%", background: "white" };

const layer = h("div", { "data-ui": "overlay" });

/**
 * @param {object} style
 * @param {HTMLElement} element
 */
function styled(style, element) {
  Object.assign(element.style, style);
  return element;
}

/** @type {Record<string, () => HTMLElement[]>} */
const OVERLAYS = {
  none: () => [],
  // As Radix draws it: a backdrop beside the box, and no `aria-modal`.
  terms: () => [styled(SCREEN, h("div")), styled(BOX, h("div", { role: "dialog" }, TERMS))],
  native: () => [h("dialog", {}, TERMS)],
  unmarked: () => [styled(SCREEN, h("div", {}, styled(BOX, h("div", {}, TERMS))))],
  throttle() {
    const box = styled(BOX, h("div", { role: "dialog" }, "Zu viele Anfragen"));
    const testId = "modal-conversation-history-rate-limit";
    return [styled(SCREEN, h("div", { "data-testid": testId }, box))];
  },
  menu: () => [styled(SCREEN, h("div")), styled(BOX, h("div", { role: "menu" }, "Rename"))],
  // It lies over the composer, and claims to be modal.
  cookies: () => [styled(BAR, h("div", { role: "dialog", "aria-modal": "true" }, "We use cookies."))],
};

/** @param {string} kind */
export function showOverlay(kind) {
  layer.replaceChildren(...OVERLAYS[kind]());
  if (kind === "none") return layer.remove();
  document.body.append(layer);
  layer.querySelector("dialog")?.showModal();
}
