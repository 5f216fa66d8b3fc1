/** Takes every request over, so that the page's own debugger session cannot pause any. */

/** @type {any} The DOM's types do not describe a service worker. */
const scope = self;

scope.addEventListener("activate", () => scope.clients.claim());
scope.addEventListener("fetch", (/** @type {any} */ event) => {
  if (!event.request.url.includes("/__mock/")) event.respondWith(fetch(event.request));
});
