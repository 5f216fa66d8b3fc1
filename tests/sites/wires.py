"""Each site's frames, written from the descriptions of its protocol."""

import base64
import gzip
import json
from urllib.parse import urlencode

from tests.sites.tab import ndjson, sse

QWEN = "POST /api/v2/chat/completions?chat_id=chat"
CHATGPT = "POST /backend-api/f/conversation"
CLAUDE = "POST /api/organizations/org/chat_conversations/chat/completion"
CLAUDE_RPC = "POST /claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService"
DEEPSEEK = "POST /api/v0/chat/completion"
GEMINI = "POST /u/1/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate"
GEMINI_POLL = "GET /v1/processSession?SID=s&TYPE=xmlhttp"
GEMINI_SEND = "POST /v1/processSession?SID=s"
GROK = "POST /rest/app-chat/conversations/new"
KIMI = "POST /apiv2/kimi.gateway.chat.v1.ChatService/Chat"
MISTRAL = "POST /api/chat"
PERPLEXITY = "POST /rest/sse/perplexity_ask"
ZAI = "POST /api/v2/chat/completions?token=secret"

V1 = ("delta_encoding", "v1")
TEXT = "/message/content/parts/0"
COMPLETE = {"type": "message_stream_complete", "conversation_id": "chat"}


def created(response="r", index="0"):
    return {
        "response.created": {"chat_id": "chat", "response_id": response, "response_index": index}
    }


def typing(content, phase="answer", response="r", tokens=None, **more):
    delta = {"role": "assistant", "content": content, "phase": phase, "status": "typing", **more}
    usage = {} if tokens is None else {"output_tokens": tokens}
    return {"choices": [{"delta": delta}], "response_id": response, "usage": usage, "timestamp": 1}


def last(phase="answer", response="r"):
    delta = {"content": "", "role": "assistant", "status": "finished", "phase": phase}
    return {"choices": [{"delta": delta}], "response_id": response}


def qwen(pieces):
    return sse(created(), typing("hm", "think"), *map(typing, pieces), last())


def message(text="", role="assistant", name="a", meta=None, **more):
    return {
        "id": name,
        "author": {"role": role},
        "content": {"content_type": "text", "parts": [text]},
        "status": "in_progress",
        "end_turn": None,
        "recipient": "all",
        "channel": None,
        "metadata": meta or {},
        **more,
    }


def whole(text, **more):
    return message(text, **{"status": "finished_successfully", "end_turn": True, **more})


def add(told, channel=0):
    document = {"message": told, "conversation_id": "chat", "error": None}
    return "delta", {"p": "", "o": "add", "v": document, "c": channel}


def append(text, **more):
    return "delta", {"p": TEXT, "o": "append", "v": text, **more}


def finish(kind="stop", **more):
    edits = [
        {"p": "/message/status", "o": "replace", "v": "finished_successfully"},
        {"p": "/message/end_turn", "o": "replace", "v": kind == "stop"},
        {"p": "/message/metadata", "o": "append", "v": {"finish_details": {"type": kind}}},
    ]
    return "delta", {"p": "", "o": "patch", "v": edits, **more}


def chatgpt_events(pieces):
    echo = add(whole("the prompt", role="user", name="u"))
    rest = [("delta", {"v": piece}) for piece in pieces]
    return [V1, echo, add(message(), 1), append(""), *rest, finish(), COMPLETE, "[DONE]"]


def chatgpt(pieces):
    return sse(*chatgpt_events(pieces))


def legacy(pieces):
    told = [message("".join(pieces[:n]), status=None) for n in (1, len(pieces) // 2)]
    told.append(whole("".join(pieces), status=None))
    return sse(*({"message": m, "error": None} for m in told), "[DONE]")


def guest(pieces):
    def content(number, piece, status):
        mode = "append" if number else "replace"
        revisions = {"revision": number + 1, "baseRevision": number}
        return {"type": "content", "mode": mode, "markdown": piece, "status": status, **revisions}

    return ndjson(
        {"type": "control", "detail": {"kind": "started"}},
        *(content(number, piece, "streaming") for number, piece in enumerate(pieces)),
        content(len(pieces), "", "complete"),
        {"type": "control", "detail": {"kind": "terminal-received", "terminalKind": "complete"}},
        {"type": "end"},
    )


def on_topic(payload, topic="conversation-turn-x"):
    stream = {"type": "conversation-turn-stream", "payload": {"conversation_id": "chat", **payload}}
    return {"type": "message", "topic_id": topic, "payload": stream}


def topic_frames(events, topic="conversation-turn-x"):
    items = [
        {
            "type": "stream-item",
            "stream_item_id": f"i{number}",
            "parent_stream_item_id": f"i{number - 1}" if number else None,
            "encoded_item": sse(event).decode(),
        }
        for number, event in enumerate(events)
    ]
    return [[on_topic(item, topic)] for item in [*items, {"type": "done"}]]


def claude_block(index, kind, *pieces):
    start = {"type": "content_block_start", "index": index, "content_block": {"type": kind}}
    deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces]
    return [start, *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)]


def claude_sse(*events, reason="end_turn"):
    start = {"type": "message_start", "message": {"model": "claude-x"}}
    end = [{"type": "message_delta", "delta": {"stop_reason": reason}}, {"type": "message_stop"}]
    return sse(*((event["type"], event) for event in [start, *events, *end]))


def claude(pieces):
    return claude_sse(*claude_block(0, "text", *pieces))


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def proto(fields):
    encoded = b""
    for field, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += _varint(field << 3) + _varint(value)
            else:
                inner = value.encode() if isinstance(value, str) else proto(value)
                encoded += _varint(field << 3 | 2) + _varint(len(inner)) + inner
    return encoded


def envelopes(*events):
    """Updates are compressed, as the site does with its larger frames."""
    frames = []
    for event in events:
        payload = gzip.compress(proto({1: event}), mtime=0) if 1 in event else proto({1: event})
        frames.append(bytes([1 in event]) + len(payload).to_bytes(4) + payload)
    return b"".join(frames)


def opening(name="m", text=""):
    block = {1: f"b{name}", 2: f"g{name}", 9: text}
    return {1: {3: {1: name, 3: 2}, 4: {1: f"g{name}", 2: name, 4: 1}, 5: block}}


def settled(name="m", reason=1):
    return {1: {3: {1: name, 3: 2, 6: 1, 7: reason}}}


def timeline(pieces):
    return envelopes(opening(), *({2: {1: "bm", 2: piece}} for piece in pieces), {6: {}}, settled())


def snapshot(kind="RESPONSE", text=""):
    response = {"message_id": 2, "status": "WIP", "fragments": [{"type": kind, "content": text}]}
    return {"v": {"response": response}}


def status(word):
    return {"p": "response/status", "o": "SET", "v": word}


def deepseek(pieces):
    first = {"p": "response/fragments/-1/content", "o": "APPEND", "v": ""}
    rest = [{"v": piece} for piece in pieces]
    return sse(("ready", {}), snapshot(), first, *rest, status("FINISHED"), ("close", {}))


def candidate(text, state=1, reply="r_1", thought=None):
    fields = ["rc_1", [text], *[None] * 6, [state], *[None] * 28, thought and [[thought]]]
    return [["wrb.fr", None, json.dumps([None, ["c_1", reply], None, None, [fields]])]]


def batch(*frames):
    lines = map(json.dumps, [*frames, [["di", 1]], [["e", 4]]])
    return (")]}'\n\n" + "".join(f"{len(line) + 2}\n{line}\n" for line in lines)).encode()


def gemini(pieces):
    text = "".join(pieces)
    return batch(candidate(pieces[0]), candidate(text, 2))


def channel_update(text, state=1, reply="r_1", last=None, extras=None):
    """`text` None is an update without a candidate. Every one carries a location and a token."""
    response = {2: {1: "c_1", 2: reply}, 6: {1: "Secret Town"}, 26: "secret-token", 43: "Flash"}
    if text is not None:
        response[5] = {1: "rc_1", 2: {1: text}, 9: {1: state}, **(extras or {})}
    event = {1: int(state == 2 if last is None else last), 2: {1: reply}, 4: {4: response}}
    return [base64.b64encode(proto({2: {7: {1: event}}})).decode()]


def long_poll(*payloads):
    batches = (json.dumps([[number, payload]]) for number, payload in enumerate(payloads))
    return "".join(f"{len(batch)}\n{batch}" for batch in batches).encode()


def channel_send(prompt, **form):
    data = base64.b64encode(proto({2: {1: 1, 9: {1: prompt}}})).decode()
    return urlencode({"count": 1, "req0___data__": data, **form}).encode()


def channel(pieces, reply="r_1"):
    opening = [["noop"], channel_update(None, reply="temporary")]
    updates = [channel_update(pieces[0], 1, reply), channel_update("".join(pieces), 2, reply)]
    return long_poll(*opening, *updates, channel_update(None, reply=reply))


def grok_event(kind, **more):
    return {"session_id": "s", "event": {"type": kind, **more}}


def grok_chunk(text, channel="RESPONSE", response="r"):
    chunk = {"text": {"text": text, "channel": f"CHANNEL_ASSISTANT_{channel}"}}
    return grok_event("response.chunk", response_id=response, chunk=chunk)


def grok_frames(pieces, response="r", ending="completed"):
    return [
        grok_event("response.created", response={"id": response}),
        *(grok_chunk(piece, response=response) for piece in pieces),
        grok_event("response.done", response={"id": response, "status": ending}),
    ]


def grok(pieces):
    told = [{"userResponse": {}}, *({"token": piece, "messageTag": "final"} for piece in pieces)]
    told += [{"isSoftStop": True}, {"modelResponse": {"message": "".join(pieces)}}]
    return ndjson(*({"result": {"response": response}} for response in told))


def kimi_message(status, name="a", **more):
    message = {"id": name, "status": f"MESSAGE_STATUS_{status}", **more}
    return {"op": "set", "mask": "message" if more else "message.status", "message": message}


def kimi_block(kind, value, name="1", operation="set", **more):
    mask = f"block.{kind}" + ".content" * (operation == "append")
    value = {"content": value} if isinstance(value, str) else value
    return {"op": operation, "mask": mask, "block": {"id": name, kind: value, **more}}


def kimi_frames(*blocks, status="COMPLETED"):
    echo = kimi_message("COMPLETED", "u", role="user", blocks=[{"text": {"content": "Hi"}}])
    frames = [echo, kimi_message("GENERATING", role="assistant"), *blocks, kimi_message(status)]
    return [{**frame, "eventOffset": n} for n, frame in enumerate([*frames, {"done": {}}], 1)]


def kimi_text(pieces):
    rest = (kimi_block("text", piece, operation="append") for piece in pieces[1:])
    return kimi_frames(kimi_block("think", "hm", "0"), kimi_block("text", pieces[0]), *rest)


def connect(*frames, flags=0):
    payloads = (json.dumps(frame).encode() for frame in frames)
    return b"".join(bytes([flags]) + len(payload).to_bytes(4) + payload for payload in payloads)


def kimi(pieces):
    return connect(*kimi_text(pieces)) + connect({}, flags=2)


def glm(phase, piece=None, **more):
    data = {"phase": phase, **({} if piece is None else {"delta_content": piece}), **more}
    return {"type": "chat:completion", "data": data}


GLM_DONE = glm("done", done=True)


def zai(pieces):
    return sse(glm("thinking", "hm"), *(glm("answer", piece) for piece in pieces), GLM_DONE)


def zai_edits(pieces):
    opening = glm("thinking", '<details type="reasoning" done="false">\n> hm')
    closing = glm("answer", edit_index=32, edit_content=f'true">\n> hm\n</details>\n{pieces[0]}')
    return sse(opening, closing, *(glm("answer", piece) for piece in pieces[1:]), GLM_DONE)


def entry(*blocks, last=False, **more):
    status = "COMPLETED" if last else "PENDING"
    frame = {"backend_uuid": "e", "blocks": blocks, "status": status, "final_sse_message": last}
    return "message", {**frame, **more}


def diff(usage, path, value):
    patches = [{"op": "add" if path else "replace", "path": path, "value": value}]
    return {"intended_usage": usage, "diff_block": {"patches": patches}}


def workflow(text="", chunks=(), variant="answer"):
    payload = {"text_payload": {"text": text, "chunks": chunks, "variant": variant}}
    steps = [{"items": [{"type": "WORKFLOW_ITEM_TEXT", "payload": payload}]}]
    return {"intended_usage": "workflow_root", "workflow_block": {"steps": steps}}


def ask_text(usage="ask_text", **block):
    return {"intended_usage": usage, "markdown_block": block}


def _perplexity(first, usage, path, pieces, whole):
    chunks = (entry(diff(usage, f"{path}/chunks/{n}", piece)) for n, piece in enumerate(pieces))
    ending = [entry(text_completed=True), entry(whole, last=True), ("end_of_stream", {})]
    return sse(entry(first), *chunks, *ending)


def perplexity(pieces):
    path = "/steps/0/items/0/payload/text_payload"
    return _perplexity(workflow(), "workflow_root", path, pieces, workflow("".join(pieces)))


def perplexity_ask_text(pieces):
    first = diff("ask_text", "", {"chunks": []})
    return _perplexity(first, "ask_text", "", pieces, ask_text(answer="".join(pieces)))


def patched(operation, path, value=None, name="a"):
    patches = [{"op": operation, "path": path, "value": value}]
    return b"15:" + ndjson({"json": {"type": "message", "messageId": name, "patches": patches}})


def le_chat(chunks, *patches, status="success"):
    message = {"role": "assistant", "contentChunks": None, "generationStatus": "in-progress"}
    opening = [patched("replace", "/", message), patched("replace", "/contentChunks", chunks)]
    ending = [patched("replace", "/generationStatus", status), b"8:null\n"]
    return b"".join([b'16:{"json":{"disclaimers":[]}}\n', *opening, *patches, *ending])


def mistral(pieces):
    thought = {"type": "text", "text": "hm", "_context": {"type": "reasoning"}}
    rest = (patched("append", "/contentChunks/1/text", piece) for piece in pieces[1:])
    return le_chat([thought, {"type": "text", "text": pieces[0]}], *rest)


# name: (site, the request that it answers, or None for a log or a long-lived stream, its writer)
FORMATS = {
    "qwen": ("qwen", QWEN, qwen),
    "chatgpt": ("chatgpt", CHATGPT, chatgpt),
    "chatgpt-legacy": ("chatgpt", CHATGPT, legacy),
    "chatgpt-guest": ("chatgpt", "POST /unauth-mweb/conversation/updates", guest),
    "chatgpt-socket": ("chatgpt", None, lambda p: ndjson(*topic_frames(chatgpt_events(p)))),
    "claude": ("claude", CLAUDE, claude),
    "claude-timeline": ("claude", None, timeline),
    "deepseek": ("deepseek", DEEPSEEK, deepseek),
    "gemini": ("gemini", GEMINI, gemini),
    "gemini-channel": ("gemini", None, channel),
    "grok": ("grok", GROK, grok),
    "grok-socket": ("grok", None, lambda pieces: ndjson(*grok_frames(pieces))),
    "kimi": ("kimi", KIMI, kimi),
    "kimi-lines": ("kimi", None, lambda pieces: ndjson(*kimi_text(pieces))),
    "mistral": ("mistral", MISTRAL, mistral),
    "perplexity": ("perplexity", PERPLEXITY, perplexity),
    "perplexity-ask-text": ("perplexity", PERPLEXITY, perplexity_ask_text),
    "zai": ("zai", ZAI, zai),
    "zai-edits": ("zai", ZAI, zai_edits),
}
