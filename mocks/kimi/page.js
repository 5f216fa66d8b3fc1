/** Kimi's page. Send and Stop are one `div`, which ignores a click that no mouse made. */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { aside, fetchStream, turnUrl } from "../page/requests.js";
import { setup } from "../page/setup.js";
import { uploads } from "./uploads.js";

const SERVICE = "/apiv2/kimi.gateway.chat.v1.ChatService";

/** @param {object} request */
function enveloped(request) {
  const payload = new TextEncoder().encode(JSON.stringify(request));
  const body = new Uint8Array(5 + payload.length);
  new DataView(body.buffer).setUint32(1, payload.length);
  body.set(payload, 5);
  return body;
}

run({
  editor: "lexical",
  pasteLimit: 1500,
  uploads,
  editorAttributes: { class: "chat-input-editor", role: "textbox" },
  account: (guest) =>
    guest ? h("div", { class: "login-modal-mask" }, "Log in") : parts.button("profile", "Account"),

  composer(editor, slot) {
    slot.addEventListener("click", (event) => event.detail === 0 && event.stopPropagation());
    return h("div", { class: "chat-editor" }, editor, slot);
  },

  slot(state) {
    const mood = { busy: "stop", ready: "", empty: "disabled", waiting: "disabled" }[state];
    const attributes = {
      class: `send-button-container ${mood}`,
      "data-ui": { busy: "stop", ready: "send", empty: "idle", waiting: "idle" }[state],
    };
    return h("div", attributes, mood === "disabled" && "↑");
  },

  async send(sending) {
    const files = sending.files.map(({ id }) => ({ file: { id, status: "PROCESS_STATUS_SUCCESS" } }));
    const blocks = [{ message_id: "", text: { content: sending.text } }, ...files];
    const request = {
      chat_id: sending.conversation ?? undefined,
      scenario: "SCENARIO_CHAT",
      message: { role: "user", blocks },
      options: { thinking: true, model: setup.model },
    };
    const headers = { "content-type": "application/connect+json" };
    await fetchStream(sending, turnUrl(`${SERVICE}/Chat`), enveloped(request), { headers });
  },

  stop: (view) => aside(`${SERVICE}/CancelChat`, { chat_id: view.conversation, message_id: view.id }),

  turn: (view) => [
    h("div", { class: "segment segment-user" }, parts.bubble(view, { class: "user-content" })),
    h(
      "div",
      { class: "segment segment-assistant" },
      h(
        "div",
        { class: "segment-content-box" },
        view.reasoning &&
          h(
            "div",
            { class: "thinking-container" },
            parts.thoughts(view, { class: "markdown-container" }),
          ),
        rendered({ class: "markdown-container" }, view.html),
      ),
      parts.banner(view),
    ),
  ],
});
