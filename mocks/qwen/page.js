/**
 * Qwen's page.
 * @import { Sending, View } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { asked } from "../page/pickers.js";
import { div } from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { aside, fetchStream, turnUrl, xhr } from "../page/requests.js";
import { label, setup, sleep } from "../page/setup.js";
import { style } from "./style.js";
import { uploads } from "./uploads.js";

const COMPLETIONS = "/api/v2/chat/completions";
/** @param {Sending} sending */
const chatMode = ({ temporary }) =>
  setup.access === "guest" ? "guest" : temporary ? "local" : "normal";

/** @param {boolean} hidden A passed check leaves its frame behind. */
function challengeFrame(hidden) {
  const src = `${COMPLETIONS}/_____tmd_____/punish`;
  return h("iframe", { id: "baxia-dialog-content", src, hidden });
}

/** @param {Sending} sending */
async function newChat(sending) {
  const body = { chatId: "", models: [setup.model], project_id: "", timestamp: Date.now() };
  const kind = { chat_type: "t2t", chat_mode: chatMode(sending) };
  const reply = await xhr(sending, "/api/v2/chats/new", JSON.stringify({ ...body, ...kind }));
  return JSON.parse(reply).data.id;
}

/** @param {Sending} sending */
async function send(sending) {
  const chat = sending.conversation ?? (await newChat(sending));
  const timestamp = Math.floor(Date.now() / 1000);
  const message = {
    fid: sending.key,
    parentId: sending.parent,
    childrenIds: [crypto.randomUUID()],
    role: "user",
    content: sending.text,
    user_action: "chat",
    files: sending.files.map((file) => ({ ...file, status: "uploaded" })),
    timestamp,
    models: [setup.model],
    chat_type: asked().search ? "search" : "t2t",
    feature_config: {
      thinking_enabled: true,
      thinking_mode: asked().effort,
      output_schema: "phase",
      auto_search: true,
    },
  };
  const body = JSON.stringify({
    stream: true,
    version: "2.1",
    incremental_output: true,
    chatId: chat,
    chat_id: chat,
    chat_mode: chatMode(sending),
    model: setup.model,
    parentId: sending.parent,
    parent_id: sending.parent,
    messages: [message],
    timestamp,
  });
  const url = `${COMPLETIONS}?chat_id=${chat}`;
  const how = { headers: { accept: "application/json" } };
  /** @param {Promise<unknown>} request */
  const broke = (request) => request.then(() => false).catch(() => true);

  let broken = await broke(fetchStream(sending, turnUrl(url), body, how));
  while (broken && !sending.aborter.signal.aborted) {
    const { id, cut } = await sending.broken();
    if (cut?.then !== "resume") break;
    await sleep(cut.after_s);
    broken = await broke(fetchStream(sending, `${url}&response_id=${id}`, "{}", how));
  }
  aside("/api/v2/chats/?page=1");
}

/** @param {string} html */
function answer(html) {
  const content = div("custom-qwen-markdown", rendered({ class: "qwen-markdown" }, html, style));
  return div("response-message-content t2t phase-answer", content);
}

/** Copy is there from the start. @param {boolean} done */
function footer(done) {
  const look = { class: "qwen-chat-v2-btn" };
  const again = label("Regenerate", "Сгенерировать заново", "重新生成");
  return div("response-message-footer", parts.copyButton(look), done && parts.button("retry", again, look));
}

/** @param {View} view */
function candidates(view) {
  const prefer = label("I prefer this response", "Этот ответ лучше", "我更喜欢这个回答");
  const cards = [view.html, view.rival ?? ""].map((html) =>
    h(
      "div",
      { class: "smrm-card" },
      answer(html),
      parts.button("prefer", prefer, { class: "smrm-card__prefer-btn" }),
    ),
  );
  return h("div", { class: "qwen-chat-message-dual-message" }, ...cards);
}

run({
  editor: "react",
  uploads,
  editorAttributes: {
    class: "message-input-textarea",
    placeholder: label("How can I help you today?", "Чем я могу помочь?", "有什么我能帮您的吗？"),
  },
  promptLimit: 131_072,
  pasteLimit: 10_000,
  choiceBlocks: true,
  send,
  challenge: () => challengeFrame(false),
  around: (main) => [main, setup.stale_challenge && challengeFrame(true)],
  temporaryPath: () => "/c/new-chat",
  path: (chat) => (setup.access === "guest" ? "/c/guest" : `/c/${chat}`),
  history: (chat) => aside(`/api/v2/chats/${chat}?direction=up&limit=10`),

  opened() {
    aside("/api/v1/auths/");
    aside("/api/v2/users/status", {});
  },

  stop({ conversation, id }) {
    aside(`${COMPLETIONS}/stop?chat_id=${conversation}`, {
      chat_id: conversation,
      response_id: id,
    });
  },

  account: (guest) =>
    guest
      ? h("button", { class: "header-right-auth-button" }, label("Log in", "Войти", "登录"))
      : parts.button("profile", label("Account", "Аккаунт", "账户"), { class: "user-menu-btn" }),

  composer: (editor, slot) =>
    h(
      "div",
      { class: "message-input-container" },
      parts.button("add", label("Upload", "Загрузить", "上传")),
      editor,
      h("div", { class: "chat-prompt-send-button" }, slot),
    ),

  slot(state) {
    if (state === "empty") return parts.voiceButton({ class: "omni-button" });
    if (state === "busy") {
      return parts.button("stop", label("Stop", "Остановить", "停止"), { class: "stop-button" });
    }
    const disabled = state === "waiting";
    const look = { class: disabled ? "send-button disabled" : "send-button", disabled };
    return parts.button("send", label("Send", "Отправить", "发送"), look);
  },

  turn: (view, done) => [
    div(
      "qwen-chat-message qwen-chat-message-user",
      div("chat-user-message", parts.bubble(view, { class: "user-message-content" })),
    ),
    div(
      "qwen-chat-message qwen-chat-message-assistant",
      h(
        "div",
        { class: "chat-response-message", id: `chat-response-message-${view.id}` },
        !view.id && div("response-loading"),
        view.reasoning && div("qwen-chat-tool-status-card", label("Thinking", "Размышление", "思考")),
        parts.thoughts(view, { class: "response-message-content phase-think" }),
        view.rival ? candidates(view) : view.html && answer(view.html),
        parts.pictures(view, (id) => `/cdn.qwenlm.ai/output/t2i/image.png?id=${id}`),
        parts.banner(view, { "data-testid": view.error === "cap" && "exceed-limit-error-card" }),
        footer(done),
      ),
    ),
  ],
});
