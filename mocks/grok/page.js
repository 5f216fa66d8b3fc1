/**
 * Grok's page, with either transport. Nothing marks an answer as done.
 * @import { Layout, Style } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { CITATION, cited, codeIn, div, toolbar } from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { fetchStream, Line, turnUrl } from "../page/requests.js";
import { label, setup } from "../page/setup.js";
import { uploads } from "./uploads.js";

const line = new Line("/ws/mgw/");

/** @type {Pick<Layout, "opened" | "send">} */
const socket = {
  async opened() {
    await line.open();
  },
  send({ conversation, key, text, files }) {
    const item = { type: "message", role: "user", x_grok: { input_chunks: [{ text: { text } }] } };
    const event = { type: "response.create", event_id: key, item, file_attachment_ids: files.map(({ id }) => id) };
    return line.send({ session_id: conversation ?? undefined, event });
  },
};

/** @type {Pick<Layout, "send">} */
const lines = {
  async send(sending) {
    const path = sending.conversation ? `${sending.conversation}/responses` : "new";
    const fileAttachments = sending.files.map(({ id }) => id);
    const body = JSON.stringify({ message: sending.text, modelName: setup.model, fileAttachments });
    await fetchStream(sending, turnUrl(`/rest/app-chat/conversations/${path}`), body);
  },
};

/** @type {Style} */
const style = {
  pre(block) {
    const { language, lines } = codeIn(block);
    const rows = lines.flatMap((line, at) => [at > 0 && "\n", h("span", { class: "line" }, line)]);
    return h(
      "div",
      { "data-testid": "code-block" },
      toolbar(h("span", {}, language || "text")),
      div("", parts.copyButton()),
      div("shiki", h("pre", { class: "shiki" }, h("code", {}, ...rows))),
    );
  },
  [CITATION]: (link) => h("a", { href: cited(link).url }, cited(link).host),
};

run({
  ...(setup.transport === "old" ? lines : socket),
  editor: "prosemirror",
  uploads,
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
    h(
      "div",
      { id: `response-${view.key}`, class: "items-end" },
      h(
        "div",
        { class: "message-bubble", "data-testid": "user-message" },
        parts.bubble(view, { class: "response-content-markdown markdown" }),
      ),
    ),
    h(
      "div",
      { id: `response-${view.id}`, class: "items-start" },
      h(
        "div",
        { class: "message-bubble", "data-testid": "assistant-message" },
        parts.thoughts(view, { class: "thinking-container" }),
        rendered({ class: "response-content-markdown markdown" }, view.html, style),
        parts.pictures(view, (id) => `/assets.grok.com/users/me/generated/image.jpg?id=${id}`),
        parts.banner(view),
      ),
    ),
  ],
});
