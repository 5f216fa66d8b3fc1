/** Carries the private line, out of sight of the tab's debugger. */
const line = new WebSocket(`ws://${location.host}/__mock/backstage`);
const lineOpen = new Promise((resolve) => line.addEventListener("open", resolve));

lineOpen.then(() => postMessage({}));
line.addEventListener("message", (event) => postMessage(JSON.parse(event.data)));
addEventListener("message", (event) => lineOpen.then(() => line.send(JSON.stringify(event.data))));
