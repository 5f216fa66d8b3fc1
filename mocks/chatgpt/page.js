/**
 * ChatGPT's three pages: classic, the app shell, and the one for people who are logged out.
 * @import { Attributes, Layout, View } from "../page/types.js"
 */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { label, setup, trusted } from "../page/setup.js";
import { sendAsGuest, traffic } from "./requests.js";

const SEND = label("Send prompt", "Отправить запрос", "发送提示");
const STOP = label("Stop", "Остановить", "停止");
const addButton = () => parts.button("add", label("Add files", "Добавить файлы", "添加文件"));
const retryButton = () => parts.button("regenerate", label("Try again", "Повторить", "重试"));

/**
 * @param {View} view
 * @param {Attributes} attributes
 */
function answers(view, attributes) {
  const prefer = label("I prefer this response", "Этот ответ лучше", "我更喜欢这个回答");
  return (view.rival ? [view.html, view.rival] : [view.html]).flatMap((html) => [
    view.id && h("div", attributes, rendered({ class: "markdown prose" }, html)),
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
  editorAttributes: { id: "prompt-textarea", role: "textbox", translate: "no" },
  pasteLimit: 10_000,
  newChatTestId: "create-new-chat-button",
  temporaryPath: () => `/c/WEB:${crypto.randomUUID()}`,
  standIn: (isNew) =>
    h("textarea", { id: isNew ? "pending-home-input" : "pending-conversation-input" }),

  composer: (editor, slot) =>
    h(
      "form",
      {},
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

  turn: (view, done, index) => [
    h(
      "article",
      { "data-testid": `conversation-turn-${2 * index + 1}` },
      parts.bubble(view, { "data-message-author-role": "user", "data-message-id": view.key }),
      parts.copyButton({ "data-testid": "copy-turn-action-button" }),
    ),
    h(
      "article",
      { "data-testid": `conversation-turn-${2 * index + 2}` },
      parts.thoughts(view),
      ...answers(view, { "data-message-author-role": "assistant", "data-message-id": view.id }),
      parts.picture(view),
      parts.banner(view),
      done && parts.copyButton({ "data-testid": "copy-turn-action-button" }),
      done && retryButton(),
    ),
  ],
};

/** @type {Layout} */
const shell = {
  ...classic,
  editorAttributes: { role: "textbox", translate: "no" },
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

  turn: (view, done) => [
    h(
      "div",
      { "data-turn-key": view.key },
      parts.bubble(view, { "data-user-message-bubble": true }),
      h(
        "div",
        { "data-talvt-turn-state": done ? "complete" : "in_progress" },
        parts.thoughts(view),
        ...answers(view, { "data-chatgpt-selection-message-id": view.id }),
        parts.picture(view),
        parts.banner(view),
        done && parts.copyButton(),
        done && retryButton(),
      ),
    ),
  ],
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
  slot: (state) => shell.slot(state === "empty" ? "waiting" : state),
  turn: classic.turn,
};

// Healthy pages load this too.
const script = document.createElement("script");
script.src = trusted.createScriptURL("/cdn-cgi/challenge-platform/scripts/jsd/main.js");
document.head.append(script);

run(setup.access === "guest" ? loggedOut : { classic, shell }[setup.layout]);
