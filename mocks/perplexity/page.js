/** Perplexity's page. It aborts a turn's request as soon as it has read the end. */
import { run } from "../page/chat.js";
import { h, rendered } from "../page/dom.js";
import * as parts from "../page/parts.js";
import { aside, fetchStream, turnUrl } from "../page/requests.js";
import { label, setup } from "../page/setup.js";

const isOld = setup.transport === "old";

run({
  editor: "lexical",
  editorAttributes: { id: "ask-input", role: "textbox" },
  account: (guest) =>
    guest ? parts.loginLink({ href: "/login" }) : parts.button("profile", "Account"),
  composer: (editor, slot) => h("div", {}, editor, slot),

  slot(state) {
    if (state === "busy") {
      return parts.button("stop", label("Stop response (Esc)", "Остановить (Esc)", "停止 (Esc)"));
    }
    if (state !== "ready") return parts.voiceButton();
    return parts.button("send", label("Submit", "Отправить", "提交"));
  },

  async send(sending) {
    const params = {
      model_preference: setup.model,
      last_backend_uuid: sending.parent ?? undefined,
      is_incognito: false,
      supported_block_use_cases: isOld ? ["diff_blocks"] : ["diff_blocks", "workflow_steps"],
    };
    const body = JSON.stringify({ params, query_str: sending.text });
    await fetchStream(sending, turnUrl("/rest/sse/perplexity_ask"), body, {
      read: (text) => setup.abort_after_end && /^event: end_of_stream/m.test(text),
    });
  },

  stop: (view) => aside("/rest/sse/perplexity_terminate", { entry_uuid: view.id }),

  turn: (view, _done, index) => [
    // An earlier question is a text box too, and typing there edits it.
    h("div", { class: "group/user-bubble" }, parts.bubble(view, { role: "textbox" })),
    parts.thoughts(view),
    h(
      "div",
      isOld ? { id: `markdown-content-${index}` } : { "data-workflow-final-text": true },
      rendered({ class: "prose", "data-renderer": "lm" }, view.html),
    ),
    parts.banner(view),
  ],
});
