/**
 * ChatGPT's three pages: classic, the app shell, and the one for people who are logged out.
 * @import { Child, Layout, View } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { div } from "../page/answer.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { label, setup, trusted } from "../page/setup.js";
import { sendAsGuest, traffic } from "./requests.js";
import { classicStyle, shellStyle } from "./styles.js";
import { uploads } from "./uploads.js";

const SEND = label("Send prompt", "Отправить запрос", "发送提示");
const STOP = label("Stop", "Остановить", "停止");
const addButton = () => parts.button("add", label("Add files", "Добавить файлы", "添加文件"));
const retryButton = () => parts.button("regenerate", label("Regenerate response", "Повторить", "重试"));
const YOU_SAID = label("You said:", "Вы сказали:", "你说：");
const IT_SAID = label("ChatGPT said:", "ChatGPT сказал:", "ChatGPT 说：");
/** @param {string} text */
const forScreenReaders = (text) => h("h4", { class: "sr-only" }, text);

/**
 * @param {View} view
 * @param {(html: string) => Child} message
 */
function answers(view, message) {
  const prefer = label("I prefer this response", "Этот ответ лучше", "我更喜欢这个回答");
  return (view.rival ? [view.html, view.rival] : [view.html]).flatMap((html) => [
    view.id && message(html),
    view.rival && parts.button("prefer", prefer),
  ]);
}

/** @param {boolean} guest */
function account(guest) {
  if (guest) return parts.loginLink({ href: "/auth/login" });
  const known = setup.layout === "classic" && "accounts-profile-button";
  return parts.button("profile", label("Profile", "Профиль", "个人资料"), { "data-testid": known });
}

/** @type {Layout} */
const classic = {
  ...traffic,
  account,
  editor: "prosemirror",
  uploads,
  editorAttributes: { id: "prompt-textarea", role: "textbox", translate: "no" },
  pasteLimit: 10_000,
  newChatTestId: "create-new-chat-button",
  temporaryPath: () => `/c/WEB:${crypto.randomUUID()}`,
  standIn: (isNew) =>
    h("textarea", { id: isNew ? "pending-home-input" : "pending-conversation-input" }),

  composer: (editor, slot) =>
    h(
      "form",
      { "data-type": "unified-composer" },
      addButton(),
      h("textarea", { name: "prompt-textarea", hidden: true }),
      editor,
      slot,
    ),

  slot(state) {
    const id = "composer-submit-button";
    if (state === "empty") return parts.voiceButton({ "data-testid": "composer-speech-button" });
    if (state === "busy") return parts.button("stop", STOP, { id, "data-testid": "stop-button" });
    const disabled = state === "waiting";
    return parts.button("send", SEND, { id, type: null, "data-testid": "send-button", disabled });
  },

  turn(view, done, index) {
    const author = { "data-message-author-role": "assistant", "data-message-id": view.id };
    /** @param {Child[]} buttons */
    const actions = (...buttons) =>
      h("div", { role: "group" }, parts.copyButton({ "data-testid": "copy-turn-action-button" }), ...buttons);
    return [
      h(
        "section",
        { "data-testid": `conversation-turn-${2 * index + 1}`, "data-turn": "user" },
        forScreenReaders(YOU_SAID),
        h(
          "div",
          { "data-message-author-role": "user", "data-message-id": view.key },
          parts.bubble(view, { class: "user-message-bubble-color" }),
        ),
        actions(),
      ),
      h(
        "section",
        { "data-testid": `conversation-turn-${2 * index + 2}`, "data-turn": "assistant" },
        forScreenReaders(IT_SAID),
        parts.thoughts(view),
        ...answers(view, (html) => h("div", author, rendered({ class: "markdown prose" }, html, classicStyle))),
        parts.pictures(view, (id) => `/backend-api/estuary/content?id=${id}`),
        parts.banner(view),
        done && actions(retryButton()),
      ),
    ];
  },
};

/** @type {Layout} */
const shell = {
  ...classic,
  editorAttributes: { role: "textbox", "data-composer-markdown": true },
  newChatTestId: undefined,
  temporaryPath: () => `/c/local-chatgpt%3A${crypto.randomUUID()}`,
  composer: (editor, slot) =>
    h("form", { "data-chatgpt-composer": true }, addButton(), editor, slot),

  around: (main) => [
    oldPage(),
    h("div", { "data-app-shell-active-page": "true", "data-ui": "page" }, main),
  ],

  slot(state) {
    if (state === "empty") return parts.voiceButton();
    if (state === "busy") return parts.button("stop", STOP);
    return parts.button("send", SEND, { type: "submit", disabled: state === "waiting" });
  },

  turn(view, done) {
    const text = { "data-markdown-text-style": "assistant-message" };
    const message = { "data-chatgpt-selection-message-id": view.id };
    const exchange = h(
      "div",
      { "data-talvt-turn-state": done ? "complete" : "in_progress" },
      div("", forScreenReaders(YOU_SAID), parts.bubble(view, { "data-user-message-bubble": "true" })),
      div(
        "",
        h("span", { hidden: true, "data-chatgpt-agent-turn-start": true }),
        parts.thoughts(view),
        forScreenReaders(IT_SAID),
        ...answers(view, (html) => h("div", message, rendered(text, html, shellStyle))),
        parts.pictures(view, (id) => `/backend-api/estuary/content?id=${id}`),
        parts.banner(view),
      ),
      done && div("", parts.copyButton(), retryButton()),
    );
    return [h("div", { "data-turn-key": view.key }, exchange)];
  },
};

/** The shell keeps the page that was open before, with a turn and a composer of its own. */
function oldPage() {
  /** @type {View} */
  const view = {
    key: "old-prompt",
    id: "old-answer",
    conversation: null,
    prompt: "A prompt on an inactive page.",
    html: "<p>An answer on an inactive page.</p>",
    reasoning: "",
    state: "finished",
  };
  const editor = h("div", { class: "ProseMirror", contenteditable: "true", role: "textbox" });
  const send = h("button", { type: "submit", "aria-label": SEND });
  const page = h(
    "div",
    { "data-app-shell-active-page": "false", hidden: true },
    ...shell.turn(view, true, 0),
    shell.composer(editor, send),
  );
  for (const part of page.querySelectorAll("[data-ui]")) part.removeAttribute("data-ui");
  page.addEventListener("submit", (event) => event.preventDefault());
  return page;
}

/** @type {Layout} */
const loggedOut = {
  account,
  editor: "react",
  editorAttributes: { id: "mobile-composer-prompt", name: "prompt" },
  send: sendAsGuest,
  path: (conversation) => `/uc/${conversation}`,
  composer: (editor, slot) => h("form", {}, editor, slot),

  slot(state) {
    if (state === "busy") return shell.slot(state);
    const look = { type: "submit", "data-composer-submit": true, disabled: state !== "ready" };
    return parts.button("send", SEND, look);
  },

  turn: (view, done) => [
    h("li", { "data-message-role": "user" }, parts.bubble(view, { "data-user-message-bubble": true })),
    h(
      "li",
      { "data-message-role": "assistant", id: view.id, "data-message-complete": done },
      h("h4", { "data-message-attribution": true, "data-ui": "offscreen" }, IT_SAID),
      rendered({ "data-assistant-markdown": true }, view.html),
      parts.banner(view),
      done && h("div", { role: "group", "data-message-actions": true }, parts.copyButton()),
    ),
  ],
};

// Healthy pages load this too.
const script = document.createElement("script");
script.src = trusted.createScriptURL("/cdn-cgi/challenge-platform/scripts/jsd/main.js");
document.head.append(script);

run(setup.access === "guest" ? loggedOut : { classic, shell }[setup.layout]);
