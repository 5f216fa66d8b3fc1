"""Qwen's stream: unnamed events whose deltas belong to phases."""

import json
import time
from collections.abc import Sequence
from itertools import zip_longest

from ..script import Candidates, Cite, Fail, Http, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact, new_id

PUNISH_PATH = "/api/v2/chat/completions/_____tmd_____/punish"

_ERRORS = {
    "cap": ("RateLimited", "You've reached the upper limit for today's usage."),
    "login": ("unauthorized", "The session has ended. Log in again."),
    "too-long": ("invalid_input", "Prompt cannot exceed 131072 characters"),
    "blocked": ("data_inspection_failed", "内容安全警告：内容可能不当。"),
    "error": ("internal_error", "An unexpected error occurred."),
}


def _event(data: Json, padding: str = "") -> bytes:
    return f"data: {json.dumps(data, ensure_ascii=False)}{padding}\n\n".encode()


def _error(step: Fail) -> Json:
    code, details = _ERRORS.get(step.kind, _ERRORS["error"])
    error: Json = {"code": code, "details": details}
    if step.kind == "cap":
        error |= {"num": step.wait_s // 3600, "template": "Try again in {{num}} hours."}
    return error


class QwenWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._phase = "answer"
        self._rival = new_id()
        self._summary = ""
        self._tokens = self._found = 0

    def refusal(self, step: Fail) -> Http | None:
        if step.kind == "check":
            ret = ["FAIL_SYS_USER_VALIDATE", "RGV587_ERROR::SM::服务繁忙，请稍后再试"]
            return Http(200, compact({"ret": ret, "data": {"url": f"{PUNISH_PATH}?x5step=2"}}))
        if step.kind == "blocked":
            return None
        body = compact({"success": False, "request_id": new_id(), "data": _error(step)})
        return Http(401 if step.kind == "login" else 200, body)

    def citation_text(self, step: Cite) -> str:
        return f"[[{self.cited.index(step) + 1}]]"

    def opening(self) -> Out:
        created = {"chat_id": self.turn.prompt.conversation, "parent_id": new_id()}
        starts = [("1", self._rival)] if self.turn.reply.has(Candidates) else []
        for index, response in [*starts, ("0", self.turn.id)]:
            fields = {**created, "response_id": response, "response_index": index}
            yield _event({"response.created": fields}, " ")

    def text(self, piece: str) -> Out:
        yield self._delta("answer", content=piece)

    def think(self, piece: str, summary: bool) -> Out:
        if not summary:
            yield self._delta("think", content=piece)
            return
        self._summary += piece
        extra = {
            "summary_title": {"content": ["Thinking it over"]},
            "summary_thought": {"content": [self._summary]},
        }
        yield from [self._delta("thinking_summary", extra=extra)] * 2

    def thought(self) -> Out:
        self._summary = ""
        yield self._finished(self.turn.id, timestamp=int(time.time()))

    def preamble(self, text: str) -> Out:
        yield from self.think(text, summary=False)
        yield from self.thought()

    def search(self, step: Search) -> Out:
        """Each search finds its share of the cited pages, and the numbers run on."""
        searches = sum(isinstance(each, Search) for each in self.turn.reply.steps)
        share = -(-len(self.cited) // searches)
        pages = self.cited[self._found : self._found + share]
        self._found += len(pages)
        docs = [{"url": c.url, "title": c.title, "snippet": "", "date": ""} for c in pages]
        found = {"tool_result": {"docs": docs, "used_id": self._found + 1}, "web_search_info": docs}
        yield from self._tool("web_search", {"queries": [step.query]}, found)

    def cite(self, step: Cite) -> Out:
        marker = self.citation_text(step)
        yield from self.text(marker[:2])
        yield from self.text(marker[2:])

    def image(self) -> Out:
        yield self._delta("image_gen", content="https://images.invalid/mock.png?key=signed")

    def candidates(self, first: Sequence[str], second: Sequence[str]) -> Out:
        for ours, theirs in zip_longest(first[:-1], second):
            if theirs:
                yield self._delta("answer", response=self._rival, content=theirs)
            if ours:
                yield self._delta("answer", content=ours)
        yield self._finished(self._rival)
        yield self._delta("answer", content="".join(first[-1:]))

    def keep_alive(self) -> Out:
        ids = {"chat_id": self.turn.prompt.conversation, "response_id": self.turn.id}
        info = {"action": "keep_alive", **ids, "timestamp": int(time.time())}
        yield _event({"response.info": info})

    def failure(self, step: Fail) -> Out:
        error = _error(step)
        if step.kind == "blocked":
            error |= {"modality": ["text"], "stage": "output" if self.turn.text else "input"}
        yield _event({"error": error, "response_id": self.turn.id, "response_index": 0})

    def ending(self) -> Out:
        if self._phase != "image_gen":
            yield self._delta("answer")
        yield self._finished(self.turn.id)

    def stopped(self) -> Out:
        yield _event({"response.stopped": {"response_id": self.turn.id}})

    def _tool(self, name: str, arguments: Json, result: Json) -> Out:
        whole, call = compact(arguments), new_id()
        for so_far in (whole[:5], whole):
            function = {"name": name, "arguments": so_far}
            yield self._delta(name, function_call=function, function_id=call)
        extra = {**result, "display_position": "think"}
        yield self._delta(name, role="function", status="finished", name=name, extra=extra)

    def _delta(self, phase: str, response: str | None = None, **fields: object) -> bytes:
        self._phase = phase
        self._tokens += 1
        delta = {"role": "assistant", "content": "", "phase": phase, "status": "typing", **fields}
        usage = {"input_tokens": 9, "output_tokens": self._tokens, "total_tokens": 9 + self._tokens}
        ids = {"response_id": response or self.turn.id}
        return _event(
            {"choices": [{"delta": delta}], **ids, "usage": usage, "timestamp": int(time.time())}
        )

    def _finished(self, response: str, **fields: object) -> bytes:
        delta = {"content": "", "role": "assistant", "status": "finished", "phase": self._phase}
        return _event({"choices": [{"delta": delta}], "response_id": response, **fields})
