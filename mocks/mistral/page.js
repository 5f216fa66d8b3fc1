/** Le Chat's page. Nothing marks an answer as done. */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { fetchStream, turnUrl, xhr } from "../page/requests.js";
import { label } from "../page/setup.js";

run({
  editor: "prosemirror",
  editorAttributes: { "data-placeholder": "Ask anything" },
  account: (guest) =>
    guest ? parts.loginLink({ href: "/login" }) : parts.button("profile", "Account"),
  composer: (editor, slot) => h("form", {}, editor, slot),

  slot(state) {
    if (state === "busy") {
      return parts.button("stop", label("Stop generation", "Остановить", "停止生成"));
    }
    if (state !== "ready") return parts.voiceButton();
    return parts.button("send", label("Send", "Отправить", "发送"), { type: "submit" });
  },

  async send(sending) {
    const content = [{ type: "text", text: sending.text }];
    const start = async () => {
      const incognito = location.pathname === "/incognito";
      const call = JSON.stringify({ 0: { json: { content, files: [], incognito } } });
      const [reply] = JSON.parse(await xhr(sending, "/api/trpc/message.newChat?batch=1", call));
      return { chatId: reply.result.data.json.chatId, mode: "start" };
    };
    const body = sending.conversation
      ? { chatId: sending.conversation, mode: "append", messageId: sending.key, messageInput: content }
      : await start();
    await fetchStream(sending, turnUrl("/api/chat"), JSON.stringify(body));
  },

  turn: (view) => [
    h(
      "div",
      { "data-message-author-role": "user" },
      parts.bubble(view, { class: "select-text" }),
      h("div", { class: "text-hint" }, "10:01pm"),
    ),
    h(
      "div",
      { "data-message-author-role": "assistant" },
      parts.thoughts(view, { "data-message-part-type": "reasoning" }),
      view.html && rendered({ "data-message-part-type": "answer" }, view.html),
      parts.banner(view),
    ),
  ],
});
