"""Perplexity's stream, in both its shapes. Blocks are patched, and the last frame repeats them."""

from ..script import Cite, Fail, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact


def _event(name: str, data: Json) -> bytes:
    return f"event: {name}\r\ndata: {compact(data)}\r\n\r\n".encode()


def _diff(usage: str, field: str, operation: str, path: str, value: object) -> Json:
    patches = [{"op": operation, "path": path, "value": value}]
    return {"intended_usage": usage, "diff_block": {"field": field, "patches": patches}}


def _text_step(variant: str, chunks: list[str], text: str = "") -> Json:
    payload = {"text_payload": {"text": text, "chunks": chunks, "variant": variant}}
    return {"items": [{"type": "WORKFLOW_ITEM_TEXT", "payload": payload}]}


class WorkflowWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._steps: list[Json] = []
        self._chunks: list[str] = []
        self._answer_at = 0
        self._cited = [step for step in turn.reply.steps if isinstance(step, Cite)]

    def citation_text(self, step: Cite) -> str:
        return f"[{self._cited.index(step) + 1}]"

    def opening(self) -> Out:
        yield self._frame(self._workflow([]), self._sources())

    def text(self, piece: str) -> Out:
        yield self._frame(self._chunk(piece))
        self._chunks.append(piece)

    def thought(self) -> Out:
        yield self._frame(self._step(_text_step("thinking", [self.turn.reasoning])))

    def search(self, step: Search) -> Out:
        payload = {"queries_payload": {"queries": [step.query]}}
        item = {"type": "WORKFLOW_ITEM_QUERIES", "payload": payload}
        yield self._frame(self._step({"status": "WORKFLOW_COMPLETED", "items": [item]}))

    def keep_alive(self) -> Out:
        yield b": ping\r\n\r\n"

    def failure(self, step: Fail) -> Out:
        code = "FREE_TIER_RATE_LIMITED" if step.kind == "cap" else "GENERIC_FAILED_RESPONSE"
        yield self._frame(status="FAILED", error_code=code, final_sse_message=True)
        yield from self.trailer()

    def ending(self) -> Out:
        yield self._frame(text_completed=True, final=True)
        yield self._last_frame(whole=True)

    def trailer(self) -> Out:
        yield _event("end_of_stream", {})

    def stopped(self) -> Out:
        yield self._last_frame(whole=False)
        yield from self.trailer()

    def _last_frame(self, *, whole: bool) -> bytes:
        ended = {"status": "COMPLETED", "final_sse_message": True, "text_completed": whole}
        return self._frame(*self._repeated(), self._sources(), **ended)

    def _chunk(self, piece: str) -> Json:
        if not self._chunks:
            self._answer_at = len(self._steps)
            return self._step(_text_step("answer", [piece]))
        path = f"/steps/{self._answer_at}/items/0/payload/text_payload/chunks/{len(self._chunks)}"
        return _diff("workflow_root", "workflow_block", "add", path, piece)

    def _repeated(self) -> list[Json]:
        steps = list(self._steps)
        if self._chunks:
            steps[self._answer_at] = _text_step("answer", self._chunks, self.turn.text)
        return [self._workflow(steps)]

    def _step(self, step: Json) -> Json:
        self._steps.append(step)
        path = f"/steps/{len(self._steps) - 1}"
        return _diff("workflow_root", "workflow_block", "add", path, step)

    def _workflow(self, steps: list[Json]) -> Json:
        return {"intended_usage": "workflow_root", "workflow_block": {"steps": steps}}

    def _sources(self) -> Json:
        results = [{"name": step.title, "url": step.url} for step in self._cited]
        return {"intended_usage": "web_results", "web_result_block": {"web_results": results}}

    def _frame(self, *blocks: Json, **changes: object) -> bytes:
        frame = {
            "backend_uuid": self.turn.id,
            "thread_url_slug": self.turn.prompt.conversation,
            "query_str": self.turn.prompt.text,
            "display_model": self.turn.model,
            "user_selected_model": self.turn.model,
            "read_write_token": "mock-secret-thread-token",
            "text_completed": False,
            "blocks": blocks,
            "status": "PENDING",
            "final_sse_message": False,
        }
        return _event("message", {**frame, **changes})


class AskTextWire(WorkflowWire):
    """The answer has a block of its own."""

    def _chunk(self, piece: str) -> Json:
        if not self._chunks:
            block = {"progress": "IN_PROGRESS", "chunks": [piece], "chunk_starting_offset": 0}
            return _diff("ask_text", "markdown_block", "replace", "", block)
        return _diff("ask_text", "markdown_block", "add", f"/chunks/{len(self._chunks)}", piece)

    def _repeated(self) -> list[Json]:
        block = {"progress": "DONE", "chunks": self._chunks, "answer": self.turn.text}
        twins = ("ask_text_0_markdown", "ask_text")
        answers = [{"intended_usage": usage, "markdown_block": block} for usage in twins]
        return [self._workflow(self._steps), *answers]
