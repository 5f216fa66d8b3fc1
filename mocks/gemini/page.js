/**
 * Gemini's page, with either transport.
 * @import { Layout, Style } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import * as answer from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import { Feed } from "../page/feed.js";
import * as parts from "../page/parts.js";
import { countReading } from "../page/progress.js";
import { encode } from "../page/protobuf.js";
import { turnUrl, xhr } from "../page/requests.js";
import { label, setup } from "../page/setup.js";
import { uploads } from "./uploads.js";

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
    const files = sending.files.map(({ id }) => ({ 1: id })); // their real field is not known
    const bytes = encode({ 1: sending.conversation ?? "", 2: { 9: { 1: sending.text }, 99: files } });
    const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    await xhr(sending, turnUrl(SESSION), new URLSearchParams({ count: "1", req0___data__: data }));
  },
};

/** @type {Pick<Layout, "send">} */
const streamGenerate = {
  async send(sending) {
    const ids = [sending.conversation ? `c_${sending.conversation}` : "", "", ""];
    const files = sending.files.length ? sending.files.map(({ id, name }) => [[id, 1], name]) : null;
    const parts = [[sending.text, 0, null, files], [setup.language], ids];
    const inner = JSON.stringify(Object.assign(parts, sending.temporary && { 45: 1 }));
    const form = { "f.req": JSON.stringify([null, inner]), at: "mock-secret-form-token" };
    await xhr(sending, turnUrl(`${GENERATE}?rt=c`), new URLSearchParams(form));
  },
};

const { div } = answer;

/** @type {Style} */
const style = {
  pre(block) {
    const { language, text } = answer.codeIn(block);
    const name = answer.capitalized(language) || label("Code snippet", "Фрагмент кода", "代码段");
    const code = h("pre", {}, h("code", { class: "code-container" }, `${text}\n`));
    const header = answer.toolbar(h("span", {}, name), div("buttons", parts.copyButton()));
    return h("response-element", {}, h("code-block", {}, div("code-block", header, code)));
  },
  table: (table) =>
    h(
      "table-block",
      {},
      table.cloneNode(true),
      div("table-footer hide-from-message-actions", h("button", {}, "Export to Sheets")),
    ),
  [answer.FORMULA](formula) {
    const { tex, glyphs, display } = answer.withoutMathMl(formula);
    const look = { class: display ? "math-block" : "math-inline", "data-math": tex };
    return h(display ? "div" : "span", look, glyphs);
  },
  [answer.CITATION]: (link) => h("a", { href: answer.cited(link).url }, answer.cited(link).title),
};

/** @param {string} text */
const forScreenReaders = (text) => h("span", { class: "cdk-visually-hidden" }, text);

run({
  ...(setup.transport === "new" ? channel : streamGenerate),
  editor: "quill",
  uploads,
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

  // The class is on a wrapper, and the label on the button inside it.
  slot(state) {
    if (state === "busy") {
      const stop = parts.button("stop", label("Stop response", "Остановить ответ", "停止回答"));
      return h("gem-icon-button", { class: "send-button stop" }, stop);
    }
    if (state !== "ready") return parts.voiceButton();
    const send = parts.button("send", label("Send message", "Отправить", "发送"));
    return h("gem-icon-button", { class: "send-button submit", "aria-disabled": "false" }, send);
  },

  turn(view, done) {
    const writing = view.state === "generating" && view.html !== "";
    const look = { class: "markdown markdown-main-panel", "aria-busy": String(writing) };
    const thoughts = parts.thoughts(view, { class: "markdown" });
    const said = parts.bubble(view, { class: "query-text-line" });
    return [
      h("user-query", {}, div("query-text", forScreenReaders(label("You said", "Ваш запрос", "你说")), said)),
      h(
        "model-response",
        {},
        thoughts && h("model-thoughts", {}, h("message-content", {}, thoughts)),
        forScreenReaders(label("Gemini said", "Ответ Gemini", "Gemini 说")),
        h("message-content", {}, rendered(look, view.html, style)),
        view.images && h("generated-image", {}, parts.pictures(view, (id) => `/lh3.googleusercontent.com/gg?id=${id}`, true)),
        parts.banner(view),
        div(done ? "response-footer complete" : "response-footer", h("sources-list")),
        div("response-container-footer", done && h("message-actions", {}, parts.copyButton())),
      ),
    ];
  },
});
