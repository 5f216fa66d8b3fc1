/** DeepSeek's page. Send and Stop are one control, and nothing marks an answer as done. */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { turnUrl, xhr } from "../page/requests.js";
import { label } from "../page/setup.js";

const PRIMARY = "ds-button ds-button--primary ds-button--filled";

run({
  editor: "react",
  editorAttributes: {
    placeholder: label("Message DeepSeek", "Сообщение для DeepSeek", "给 DeepSeek 发送消息"),
  },
  account: () => parts.button("profile", "Account"),

  composer: (editor, slot) =>
    h("div", {}, h("div", { role: "button", class: "ds-button", "data-ui": "add" }), editor, slot),

  slot(state) {
    const disabled = state === "empty" || state === "waiting";
    const attributes = {
      role: "button",
      class: disabled ? `${PRIMARY} ds-button--disabled` : PRIMARY,
      "aria-disabled": String(disabled),
      "data-ui": state === "busy" ? "stop" : "send",
    };
    const icon = h("path", { d: state === "busy" ? "M2 4.88V14h12V2H2z" : "M8 2l6 6H2z" });
    return h("div", attributes, h("svg", {}, icon));
  },

  async send(sending) {
    const create = async () =>
      JSON.parse(await xhr(sending, "/api/v0/chat_session/create", "{}")).id;
    const body = {
      chat_session_id: sending.conversation ?? (await create()),
      prompt: sending.text,
      thinking_enabled: true,
    };
    await xhr(sending, turnUrl("/api/v0/chat/completion"), JSON.stringify(body));
  },

  turn: (view) => [
    parts.bubble(view, { class: "ds-message" }),
    h(
      "div",
      { class: "ds-message" },
      parts.thoughts(view, { class: "ds-think-content" }),
      view.html && rendered({ class: "ds-markdown ds-assistant-message-main-content" }, view.html),
      parts.banner(view),
    ),
  ],
});
