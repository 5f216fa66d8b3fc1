/** The options that this page was served with, and its labels. */

/** @type {import("./types.js").Setup} */
export const setup = JSON.parse(document.documentElement.dataset.setup ?? "{}");

/**
 * @param {string} en
 * @param {string} ru
 * @param {string} zh
 */
export function label(en, ru, zh) {
  return { en, ru, zh }[setup.language];
}

/** @param {number} seconds */
export async function sleep(seconds) {
  // Even a zero timer takes a second in a background tab.
  if (seconds > 0) await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}

/** @type {{createHTML(html: string): string, createScriptURL(url: string): string}} */
export const trusted = Reflect.get(window, "trustedTypes").createPolicy("mock", {
  createHTML: String,
  createScriptURL: String,
});
