/**
 * Grok's page, with either transport. Nothing marks an answer as done.
 * @import { Layout } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { fetchStream, Line, turnUrl } from "../page/requests.js";
import { label, setup } from "../page/setup.js";

const line = new Line("/ws/mgw/");

/** @type {Pick<Layout, "opened" | "send">} */
const socket = {
  async opened() {
    await line.open();
  },
  send({ conversation, key, text }) {
    const item = { type: "message", role: "user", x_grok: { input_chunks: [{ text: { text } }] } };
    const event = { type: "response.create", event_id: key, item };
    return line.send({ session_id: conversation ?? undefined, event });
  },
};

/** @type {Pick<Layout, "send">} */
const lines = {
  async send(sending) {
    const path = sending.conversation ? `${sending.conversation}/responses` : "new";
    const body = JSON.stringify({ message: sending.text, modelName: setup.model });
    await fetchStream(sending, turnUrl(`/rest/app-chat/conversations/${path}`), body);
  },
};

run({
  ...(setup.transport === "old" ? lines : socket),
  editor: "prosemirror",
  editorAttributes: { class: "tiptap" },
  path: (conversation) => `/c/${conversation}?rid=${crypto.randomUUID()}`,
  account: (guest) =>
    guest ? parts.loginLink({ href: "/sign-in" }) : parts.button("profile", "Account"),

  composer: (editor, slot) =>
    h("form", { "data-composer": true }, h("div", { "data-testid": "chat-input" }, editor), slot),

  slot(state) {
    if (state === "busy") {
      return parts.button("stop", label("Stop model response", "Остановить ответ", "停止模型响应"));
    }
    if (state !== "ready") return parts.voiceButton();
    const look = { type: "submit", "data-testid": "chat-submit" };
    return parts.button("send", label("Submit", "Отправить", "提交"), look);
  },

  turn: (view) => [
    parts.bubble(view, { "data-testid": "user-message" }),
    h(
      "div",
      { "data-testid": "assistant-message" },
      parts.thoughts(view),
      rendered({ class: "response-content-markdown" }, view.html),
      parts.banner(view),
    ),
  ],
});
