"""DeepSeek's stream: patches to one document, between named events."""

import time

from ..script import Cite, Fail, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, sse

_FIRST_PAGE = 1000
_CLOSE = sse({"click_behavior": "none", "auto_resume": False}, "close")


class DeepSeekWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._last: Json = {"p": "", "o": "SET"}
        self._fragments: list[str] = []

    def citation_text(self, step: Cite) -> str:
        return f"[reference:{self.cited.index(step)}]"

    def opening(self) -> Out:
        ids = {"request_message_id": 1, "response_message_id": 2}
        yield sse({**ids, "model_type": "default"}, "ready")
        yield sse({"updated_at": time.time()}, "update_session")

    def text(self, piece: str) -> Out:
        yield self._write("RESPONSE", piece)

    def think(self, piece: str, summary: bool) -> Out:
        yield self._write("THINK", piece)

    def search(self, step: Search) -> Out:
        yield self._write("TOOL_SEARCH", step.query)
        opened = [
            {"id": _FIRST_PAGE + at, "type": "TOOL_OPEN", "result": {"url": page.url}}
            for at, page in enumerate(self.cited)
        ]
        self._fragments += ["TOOL_OPEN"] * len(opened)
        yield self._patch("response/fragments", "APPEND", opened)

    def cite(self, step: Cite) -> Out:
        yield self._write("RESPONSE", "")
        page = {"id": _FIRST_PAGE + self.cited.index(step), "type": "TOOL_OPEN"}
        mark = {"p": "content", "o": "APPEND", "v": self.citation_text(step)}
        yield self._patch(
            "response/fragments/-1", "BATCH", [mark, {"p": "references", "v": [page]}]
        )

    def keep_alive(self) -> Out:
        yield b":\n\n"

    def failure(self, step: Fail) -> Out:
        if step.kind == "blocked":
            if not self._fragments:
                yield self._write("RESPONSE", "")
            template = {
                "id": 99,
                "type": "TEMPLATE_RESPONSE",
                "content": "Let us talk of other things.",
            }
            yield self._batch(quasi_status="FINISHED")
            yield self._batch(status="CONTENT_FILTER", fragments=[template])
        else:
            reasons = {"cap": "rate_limit_reached", "too-long": "context_length_exceeded"}
            if step.kind == "error" and self._fragments:
                yield from self._settle("INCOMPLETE")  # the reason comes after the status
            hint = {"type": "error", "content": "请稍后重试。"}
            yield sse({**hint, "finish_reason": reasons.get(step.kind, "generation_err")}, "hint")
        yield _CLOSE

    def ending(self) -> Out:
        return self._settle("FINISHED")

    def trailer(self) -> Out:
        yield sse({}, "finish")
        yield sse({"content": "A mock chat"}, "title")
        yield _CLOSE

    def stopped(self) -> Out:
        yield from self._settle("INCOMPLETE")
        yield _CLOSE

    def _settle(self, status: str) -> Out:
        if not self._fragments:
            yield self._write("RESPONSE", "")
        yield self._batch(accumulated_token_usage=len(self.turn.text), quasi_status=status)
        yield self._patch("response/status", "SET", status)

    def _write(self, kind: str, content: str) -> bytes:
        if self._fragments[-1:] == [kind]:
            return self._patch("response/fragments/-1/content", "APPEND", content)
        self._fragments.append(kind)
        fragments = [{"id": len(self._fragments), "type": kind, "content": content}]
        if len(self._fragments) > 1:
            return self._patch("response/fragments", "APPEND", fragments)
        response = {"message_id": 2, "parent_id": 1, "model": "", "role": "ASSISTANT"}
        return sse({"v": {"response": {**response, "status": "WIP", "fragments": fragments}}})

    def _batch(self, **fields: object) -> bytes:
        return self._patch("response", "BATCH", [{"p": p, "v": v} for p, v in fields.items()])

    def _patch(self, path: str, operation: str, value: object) -> bytes:
        now = {"p": path, "o": operation}
        changed = {key: now[key] for key in now if now[key] != self._last[key]}
        self._last = now
        return sse({**changed, "v": value})
