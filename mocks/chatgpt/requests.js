/**
 * ChatGPT's traffic: the turn, its hand-off and resume, and the noise around it.
 * @import { Layout, Sending } from "../page/types.js"
 */
import { asked } from "../page/pickers.js";
import { aside, fetchStream, Line, turnUrl } from "../page/requests.js";
import { setup, sleep } from "../page/setup.js";

const API = "/backend-api";
const line = new Line("/p1/ws/user/mock-user?verify=mock-secret-socket-token");
let commands = 0;
let prepared = false;

/** @param {object} command */
const order = (command) => line.send([{ id: ++commands, command }]);

/**
 * @param {string} id
 * @param {string} text
 */
const userMessage = (id, text) => ({
  id,
  author: { role: "user" },
  content: { content_type: "text", parts: [text] },
});

/** @param {string} conversation */
function history(conversation) {
  return setup.layout === "shell"
    ? aside(`${API}/conversations/${conversation}?include_has_versions=true&num_turns=10`)
    : aside(`${API}/conversation/${conversation}`);
}

/** Follows a stream's events just far enough to resume it, or to leave it. */
class Progress {
  events = 0;
  over = false;
  /** @type {string | undefined} */
  topic;
  #rest = "";

  /** @param {string} text */
  read(text) {
    const events = (this.#rest + text).split("\n\n");
    this.#rest = events.pop() ?? "";
    for (const event of events) {
      const type = event.match(/^data: \{"type": ?"(\w+)"/)?.[1];
      if (type !== "resume_conversation_token" && !event.startsWith(":")) this.events += 1;
      if (type === "stream_handoff") this.topic = event.match(/"topic_id": ?"([^"]+)"/)?.[1];
      this.over ||= type === "message_stream_complete";
    }
    return this.over && setup.abort_after_end;
  }
}

/** @param {Sending} sending */
async function send(sending) {
  const legacy = setup.transport === "old";
  const body = {
    action: sending.again ? "variant" : "next",
    messages: [{ ...userMessage(sending.key, sending.text), metadata: { attachments: sending.files } }],
    conversation_id: sending.conversation ?? undefined,
    parent_message_id: sending.parent ?? "client-created-root",
    model: asked().model ?? "auto",
    thinking_effort: asked().effort,
    system_hints: asked().search ? ["search"] : [],
    history_and_training_disabled: sending.temporary || undefined,
    supported_encodings: legacy ? undefined : ["v1"],
  };
  let progress = new Progress();
  /**
   * @param {string} url
   * @param {object} json
   */
  const post = (url, json) =>
    fetchStream(sending, url, JSON.stringify(json), { read: (text) => progress.read(text) }).catch(
      () => null,
    );

  prepared = false;
  aside(`${API}/sentinel/chat-requirements`, {});
  await post(turnUrl(legacy ? `${API}/conversation` : `${API}/f/conversation`), body);
  if (progress.topic) await order({ type: "subscribe", topic_id: progress.topic, offset: "0" });

  for (let tries = 0; tries < 12 && !progress.over && !sending.aborter.signal.aborted; tries++) {
    const { conversation, cut } = await sending.broken();
    if (!cut || cut.then === "fail" || !conversation) break;
    await sleep(cut.after_s);
    const offset = cut.replay || progress.topic ? 0 : progress.events;
    progress = Object.assign(new Progress(), { events: offset });
    const resume = { conversation_id: conversation, offset };
    const response = await post(`${API}/f/conversation/resume`, resume);
    if (response?.status === 404) {
      await aside(`${API}/conversation/${conversation}/stream_status`);
      await history(conversation);
    }
    if (response) break;
  }
  aside(`${API}/conversations?offset=0&limit=28`);
}

/** @type {Pick<Layout, "send" | "stop" | "history" | "opened" | "typed">} */
export const traffic = {
  send,
  history,

  async opened() {
    aside(`${API}/conversation/init`, {});
    await order({ type: "subscribe", topic_id: "conversations" });
  },

  typed(draft) {
    if (prepared) return;
    prepared = true;
    const query = userMessage(crypto.randomUUID(), draft);
    aside(`${API}/f/conversation/prepare`, { action: "next", model: "auto", partial_query: query });
  },

  stop({ conversation }, aborter) {
    aside(`${API}/stop_conversation`, { conversation_id: conversation, exclude_async_types: [] });
    aborter.abort();
  },
};

/** @param {Sending} sending */
export async function sendAsGuest(sending) {
  const form = { prompt: sending.text, conversationId: sending.conversation ?? "" };
  const url = turnUrl("/unauth-mweb/conversation/updates");
  await fetchStream(sending, url, new URLSearchParams(form));
}
