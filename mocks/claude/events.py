"""Claude's old transport: named events about numbered content blocks."""

import time

from ..script import Cite, Fail, Http, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact, new_id


def _event(kind: str, **fields: object) -> bytes:
    padded = compact({"type": kind, **fields})[:-1] + "  }"
    return f"event: {kind}\r\ndata: {padded}\r\n\r\n".encode()


def _error(step: Fail) -> Json:
    if step.kind == "cap":
        limit = {"type": "exceeded_limit", "resetsAt": int(time.time()) + step.wait_s}
        return {"type": "rate_limit_error", "message": compact(limit)}
    if step.kind == "too-long":
        return {"type": "invalid_request_error", "message": "The prompt is too long."}
    return {"type": "overloaded_error", "message": "Overloaded"}


class EventWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._index = -1
        self._block: str | None = None

    def refusal(self, step: Fail) -> Http | None:
        if status := {"cap": 429, "too-long": 413}.get(step.kind):
            return Http(status, compact({"type": "error", "error": _error(step)}))
        return super().refusal(step)

    def opening(self) -> Out:
        message = {"id": f"chatcompl_{self.turn.id}", "uuid": self.turn.id, "type": "message"}
        about: Json = {"role": "assistant", "model": self.turn.model, "content": []}
        yield _event("ping")
        yield _event("conversation_ready")
        yield _event("message_start", message={**message, **about})

    def text(self, piece: str) -> Out:
        yield from self._enter("text", text="", citations=[])
        yield self._delta("text_delta", text=piece)

    def think(self, piece: str, summary: bool) -> Out:
        yield from self._enter("thinking", thinking="", summaries=[])
        if summary:
            yield self._delta("thinking_summary_delta", summary={"summary": piece})
        else:
            yield self._delta("thinking_delta", thinking=piece)

    def search(self, step: Search) -> Out:
        yield from self._enter("tool_use", id=new_id(), name="web_search", input={})
        yield self._delta("input_json_delta", partial_json=compact({"query": step.query}))

    def citation_text(self, step: Cite) -> str:
        return f" ([{step.title}]({step.url}))"

    def cite(self, step: Cite) -> Out:
        citation = {"uuid": new_id(), "title": step.title, "url": step.url}
        yield from self._enter("text", text="", citations=[])
        yield self._delta("citation_start_delta", citation=citation)
        yield self._delta("citation_end_delta", citation_uuid=citation["uuid"])

    def keep_alive(self) -> Out:
        yield _event("ping")

    def failure(self, step: Fail) -> Out:
        if step.kind == "blocked":
            return self._finish("refusal")
        return [_event("error", error=_error(step))]

    def ending(self) -> Out:
        return self._finish("end_turn")

    def _finish(self, reason: str) -> Out:
        yield from self._leave()
        yield _event("message_delta", delta={"stop_reason": reason, "stop_sequence": None})
        yield _event("message_limit", message_limit={"type": "within_limit", "resetsAt": None})
        yield _event("message_stop")

    def _enter(self, block: str, **fields: object) -> Out:
        if self._block != block:
            yield from self._leave()
            self._block, self._index = block, self._index + 1
            content = {"type": block, **fields}
            yield _event("content_block_start", index=self._index, content_block=content)

    def _leave(self) -> Out:
        if self._block:
            yield _event("content_block_stop", index=self._index)

    def _delta(self, kind: str, **fields: object) -> bytes:
        return _event("content_block_delta", index=self._index, delta={"type": kind, **fields})
