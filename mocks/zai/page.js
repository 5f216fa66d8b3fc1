/**
 * z.ai's page. The login token is in the address of each turn, a new chat posts its prompt twice,
 * and a human check can come between the click and the request.
 */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { fetchStream, turnUrl, xhr } from "../page/requests.js";
import { setup } from "../page/setup.js";

const TOKEN = "mock-secret-query-token";
const POPUP = "aliyunCaptcha-window-popup";
// The container and its popup are in every page. Only the class tells that the person must act.
const popup = h("div", { id: POPUP }, "A mock human check.");
const captcha = h("div", { id: "chat-captcha-element" }, popup);

async function passCaptcha() {
  if (!(await (await fetch("/__mock/captcha")).json())) return;
  const pass = parts.button("pass", "I am a person");
  popup.append(pass);
  popup.classList.add("window-show");
  await new Promise((resolve) => pass.addEventListener("click", resolve));
  popup.classList.remove("window-show");
  pass.remove();
}

run({
  editor: "react",
  editorAttributes: { id: "chat-input" },
  account: (guest) =>
    guest ? parts.loginLink({ href: "/auth" }) : parts.button("profile", "Account"),
  around: (main) => [main, captcha],
  challenge: () => h("div", { id: POPUP, class: "window-show" }, "A mock human check."),
  composer: (editor, slot) => h("form", {}, editor, slot),

  slot(state) {
    if (state === "busy") {
      return h("button", { type: "button", class: "rounded-full bg-black", "data-ui": "stop" });
    }
    return h("button", {
      id: "send-message-button",
      type: "submit",
      class: `rounded-full ${state === "ready" ? "bg-black" : ""}`,
      disabled: state !== "ready",
      "data-ui": "send",
    });
  },

  async send(sending) {
    const message = { role: "user", content: sending.text };
    const create = async () => {
      const chat = { history: { messages: { [sending.key]: message } } };
      return JSON.parse(await xhr(sending, "/api/v1/chats/new", JSON.stringify({ chat }))).id;
    };
    const body = {
      stream: true,
      model: setup.model,
      messages: [message],
      signature_prompt: sending.text.trim(),
      features: { enable_thinking: true },
      chat_id: sending.conversation ?? (await create()),
    };
    await passCaptcha();
    const shape = setup.transport === "old" ? "0.0.0" : "0.0.1";
    const url = `/api/v2/chat/completions?version=${shape}&platform=web&token=${TOKEN}`;
    await fetchStream(sending, turnUrl(url), JSON.stringify(body));
  },

  turn: (view) => [
    parts.bubble(view, { class: "chat-user" }),
    h(
      "div",
      { class: "chat-assistant" },
      h(
        "div",
        { id: "response-content-container" },
        parts.thoughts(view, { class: "thinking-chain-container" }),
        rendered({}, view.html),
      ),
      parts.banner(view),
    ),
  ],
});
