/** The page's side of places.py: a chat stays in the place where it started. */
import { h } from "./dom.js";
import { setup } from "./setup.js";

const address = () => location.pathname + location.search + location.hash;

/** What the header shows of the place. */
export const placeSigns = h("div", { "data-ui": "place" });

const temporaryButton = h("button", { "data-test-id": "temp-chat-button", "data-ui": "temporary" });
temporaryButton.addEventListener("click", () => temporaryButton.classList.toggle("temp-chat-on"));

/** For the records. Gemini's temporary mode is in no address. */
export function currentPlace() {
  return address() + (temporaryButton.matches(".temp-chat-on") ? " (temporary)" : "");
}

/**
 * The address that a chat begun here gets; null on the usual start page.
 * @returns {((conversation: string) => string) | null}
 */
export function addressFromHere() {
  const began = address();
  for (const [start, then] of Object.entries(setup.places)) {
    const pattern = start.replace("?", "\\?").replace(/\{(\w+)\}/g, "(?<$1>[\\w-]+)");
    const found = began.match(`^${pattern}$`);
    if (!found) continue;
    return (chat) => {
      localStorage.setItem(chat, began);
      showPlace(chat);
      /** @type {Record<string, string>} */
      const values = { ...found.groups, chat };
      return then.replace(/\{(\w+)\}/g, (_, name) => values[name]);
    };
  }
  return null;
}

/** @param {string | null} conversation */
export function showPlace(conversation) {
  const start = conversation && localStorage.getItem(conversation);
  const inProject = setup.title === "Claude" && start?.startsWith("/project/");
  placeSigns.replaceChildren(inProject ? h("a", { href: start }, "A project") : "");
  if (setup.title === "Gemini") placeSigns.append(temporaryButton);
}
