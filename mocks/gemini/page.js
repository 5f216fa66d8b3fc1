/**
 * Gemini's page, with either transport.
 * @import { Layout } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import { Feed } from "../page/feed.js";
import * as parts from "../page/parts.js";
import { countReading } from "../page/progress.js";
import { encode } from "../page/protobuf.js";
import { turnUrl, xhr } from "../page/requests.js";
import { label, setup } from "../page/setup.js";

const GENERATE = "/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate";
const SESSION = `/v1/processSession?VER=8&SID=${crypto.randomUUID()}`;
const LOGIN = "https://accounts.google.com/ServiceLogin";

const longPoll = new Feed(
  (arrived) =>
    new Promise((ended) => {
      const request = new XMLHttpRequest();
      request.open("GET", `${SESSION}&TYPE=xmlhttp`);
      countReading(request);
      request.onprogress = arrived;
      request.onloadend = ended;
      request.send();
    }),
);

/** @type {Pick<Layout, "opened" | "send">} */
const channel = {
  opened: () => longPoll.open(null),
  async send(sending) {
    await longPoll.open(sending);
    const bytes = encode({ 1: sending.conversation ?? "", 2: { 9: { 1: sending.text } } });
    const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    await xhr(sending, turnUrl(SESSION), new URLSearchParams({ count: "1", req0___data__: data }));
  },
};

/** @type {Pick<Layout, "send">} */
const streamGenerate = {
  async send(sending) {
    const ids = [sending.conversation ? `c_${sending.conversation}` : "", "", ""];
    const inner = JSON.stringify([[sending.text, 0], [setup.language], ids]);
    const form = { "f.req": JSON.stringify([null, inner]), at: "mock-secret-form-token" };
    await xhr(sending, turnUrl(`${GENERATE}?rt=c`), new URLSearchParams(form));
  },
};

run({
  ...(setup.transport === "new" ? channel : streamGenerate),
  editor: "quill",
  editorAttributes: { role: "textbox" },

  // The link has the real address for selectors to find, and leads to the mock's own login page.
  account: (guest) =>
    guest
      ? parts.loginLink({ href: `/ServiceLogin?for=${LOGIN}` })
      : parts.button("profile", "Google Account"),

  composer(editor, slot) {
    const decoy = { class: "ql-clipboard", contenteditable: "true", "data-ui": "offscreen" };
    return h("div", {}, h("rich-textarea", {}, h("div", decoy), editor), slot);
  },

  slot(state) {
    if (state === "busy") {
      const stop = label("Stop response", "Остановить ответ", "停止回答");
      return parts.button("stop", stop, { class: "send-button stop" });
    }
    if (state !== "ready") return parts.voiceButton();
    return parts.button("send", label("Send message", "Отправить", "发送"), {
      class: "send-button",
    });
  },

  turn(view, done) {
    const writing = view.state === "generating" && view.html !== "";
    const answer = rendered({ class: "markdown", "aria-busy": String(writing) }, view.html);
    return [
      h("user-query", {}, parts.bubble(view, { class: "query-text" })),
      h(
        "model-response",
        {},
        view.reasoning && h("model-thoughts", {}, parts.thoughts(view)),
        h("message-content", {}, answer),
        parts.banner(view),
        h(
          "div",
          { class: done ? "response-footer complete" : "response-footer" },
          parts.copyButton(),
        ),
      ),
    ];
  },
});
