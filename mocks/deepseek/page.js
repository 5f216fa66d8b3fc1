/**
 * DeepSeek's page. Send and Stop are one control, and nothing marks an answer as done.
 * @import { Style } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { asked } from "../page/pickers.js";
import { CITATION, cited, codeIn, div, toolbar } from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { turnUrl, xhr } from "../page/requests.js";
import { label } from "../page/setup.js";
import { uploads } from "./uploads.js";

const PRIMARY = "_52c986b ds-button ds-button--primary ds-button--filled";

/** @type {Style} */
const style = {
  pre(block) {
    const { language, text } = codeIn(block);
    const buttons = [label("Copy", "Копировать", "复制"), label("Download", "Скачать", "下载")];
    const banner = toolbar(
      h("span", {}, language || "text"),
      div("", ...buttons.map((name) => h("button", { role: "button" }, name))),
    );
    return div("md-code-block", div("md-code-block-banner-wrap", banner), h("pre", {}, text));
  },
  [CITATION](link) {
    const { url, number } = cited(link);
    const spacer = h("span", {}, "-");
    spacer.style.opacity = "0";
    const mark = h("span", { class: "ds-markdown-cite" }, spacer, h("span", {}, number));
    return h("a", { href: url, target: "_blank" }, mark);
  },
};

run({
  editor: "react",
  uploads,
  editorAttributes: {
    placeholder: label("Message DeepSeek", "Сообщение для DeepSeek", "给 DeepSeek 发送消息"),
  },
  account: () => parts.button("profile", "Account"),

  composer: (editor, slot) =>
    div(
      "",
      h(
        "div",
        { "data-ui": "row" },
        editor,
        h("div", { role: "button", class: "ds-button", "data-ui": "add" }),
        slot,
      ),
    ),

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
      ref_file_ids: sending.files.map(({ id }) => id),
      thinking_enabled: asked().effort !== "off",
      search_enabled: Boolean(asked().search),
    };
    await xhr(sending, turnUrl("/api/v0/chat/completion"), JSON.stringify(body));
  },

  turn(view) {
    const thoughts = parts.thoughts(view, { class: "ds-markdown" });
    const text = { class: "ds-markdown ds-assistant-message-main-content" };
    return [
      div("ds-message", parts.bubble(view, { class: "fbb737a4" })),
      div(
        "ds-message",
        thoughts && div("", h("span", {}, "Thought for 1 second"), div("ds-think-content", thoughts)),
        view.html && rendered(text, view.html, style),
        parts.banner(view),
      ),
    ];
  },
});
