/**
 * Claude's page, with either transport.
 * @import { Layout, Style } from "../page/types.js"
 * @import { Message } from "../page/protobuf.js"
 */
import { run } from "../page/chat.js";
import { asked } from "../page/pickers.js";
import { CITATION, cited, codeIn, div } from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import { Feed } from "../page/feed.js";
import * as parts from "../page/parts.js";
import { bodyOf } from "../page/progress.js";
import { encode } from "../page/protobuf.js";
import { aside, fetchStream, turnUrl } from "../page/requests.js";
import { label, setup } from "../page/setup.js";
import { uploads } from "./uploads.js";

const CHATS = "/api/organizations/00000000-0000-4000-8000-00000000c1ad/chat_conversations";
const RPC = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService";
const PROTO = { "content-type": "application/proto" };

/** The page names a new conversation itself. */
let conversation = "";

const timeline = new Feed(async (arrived, signal) => {
  const request = encode({ 1: conversation });
  const body = Uint8Array.from([0, 0, 0, 0, request.length, ...request]);
  const headers = { "content-type": "application/connect+proto" };
  const response = await fetch(`${RPC}/StreamTimeline`, { method: "POST", body, headers, signal });
  await bodyOf(response)?.pipeTo(new WritableStream({ write: arrived }));
});

/** @param {Message} action */
const actionBody = (action) => encode({ 1: { 2: conversation }, ...action });

/** @param {Message} action */
function perform(action) {
  const request = { method: "POST", body: actionBody(action), headers: PROTO };
  fetch(`${RPC}/PerformAction`, request).catch(() => null);
}

/** @type {Pick<Layout, "opened" | "send" | "stop">} */
const connect = {
  async opened(named) {
    conversation = named ?? crypto.randomUUID();
    timeline.close();
    await timeline.open(null);
    perform({ 15: {} });
  },
  async send(sending) {
    await timeline.open(sending);
    const files = sending.files.map(({ id, name }) => ({ 1: id, 2: name }));
    const body = actionBody({ 2: { 1: sending.key, 2: crypto.randomUUID(), 3: sending.text, 4: files } });
    await fetchStream(sending, turnUrl(`${RPC}/PerformAction`), body, { headers: PROTO });
  },
  stop: () => perform({ 3: {} }),
};

/** @type {Pick<Layout, "send">} */
const events = {
  async send(sending) {
    const chat = `${CHATS}/${sending.conversation ?? crypto.randomUUID()}`;
    const files = sending.files.map(({ id }) => id);
    const body = JSON.stringify({ prompt: sending.text, model: setup.model, effort: asked().effort, attachments: [], files });
    await fetchStream(sending, turnUrl(`${chat}/completion`), body);
    aside(`${chat}/title`, { message_content: sending.text });
  },
};

/** @type {Style} */
const style = {
  pre(block) {
    const { language, text } = codeIn(block);
    const code = h("code", { class: language && `language-${language}` }, text);
    return h(
      "div",
      { role: "group", "aria-label": `${language} code` },
      div("", parts.copyButton()),
      language && div("", language),
      div("", h("pre", { class: "code-block__code" }, code)),
    );
  },
  [CITATION]: (link) => h("a", { href: cited(link).url }, h("span", {}, cited(link).title)),
};

run({
  ...(setup.transport === "old" ? events : connect),
  editor: "prosemirror",
  uploads,
  editorAttributes: { "data-testid": "chat-input", role: "textbox" },
  composer: (editor, slot) => h("fieldset", {}, editor, slot),
  account: () => parts.button("profile", "Account", { "data-testid": "user-menu-button" }),

  slot(state) {
    if (state === "empty") return parts.voiceButton();
    if (state === "busy") {
      const stop = label("Stop response", "Остановить ответ", "停止回复");
      return parts.button("stop", stop, { "data-testid": "chat-input-stop" });
    }
    const look = { "data-testid": "chat-input-send", disabled: state === "waiting" };
    return parts.button("send", label("Send message", "Отправить", "发送消息"), look);
  },

  turn: (view, done) => [
    h(
      "div",
      { "data-testid": "transcript-row", "data-perf-row-streaming": "false" },
      parts.bubble(view, { "data-testid": "user-message" }),
    ),
    h(
      "div",
      { "data-testid": "transcript-row", "data-perf-row-streaming": String(!done) },
      h(
        "div",
        { "data-testid": "assistant-message", "data-is-streaming": String(!done) },
        h("h2", { class: "sr-only" }, "Claude responded:"),
        div(
          "font-claude-response",
          // Thoughts are Markdown too, in the same class as the answer.
          div("row-start-1", parts.thoughts(view, { class: "standard-markdown" })),
          div("row-start-2", div("row-start-1", rendered({ class: "standard-markdown" }, view.html, style))),
        ),
      ),
      parts.banner(view),
    ),
  ],
});
