"""z.ai's stream, in both its shapes: a phase for each piece, or one document that is edited."""

from ..script import Cite, Fail, Search
from ..turn import Turn
from ..wire import Out, Wire, compact, sse


def _event(**data: object) -> bytes:
    return sse({"type": "chat:completion", "data": data})


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class PhaseWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._cited = [step for step in turn.reply.steps if isinstance(step, Cite)]

    def citation_text(self, step: Cite) -> str:
        return f"【turn0search{self._cited.index(step)}】"

    def opening(self) -> Out:
        for number, step in enumerate(self._cited):
            found = f"[ref_id=turn0search{number}†{step.title}†{step.url}]\nDate: today"
            yield _event(phase="tool_response", tool_name="search", delta_content=found)

    def text(self, piece: str) -> Out:
        yield _event(delta_content=piece, phase="answer")

    def think(self, piece: str, summary: bool) -> Out:
        yield _event(delta_content=piece, phase="thinking")

    def search(self, step: Search) -> Out:
        yield _event(phase="tool_call", delta_name="search", delta_arguments=compact(step.query))
        yield _event(phase="tool_response", tool_name="search", delta_content="Nothing found.")
        yield _event(phase="other", usage={"total_tokens": 1})
        yield _event(phase="done", done=True, scope="subagent")

    def keep_alive(self) -> Out:
        yield sse({"type": "heartbeat"})

    def failure(self, step: Fail) -> Out:
        code, detail = {
            "cap": (429, "请稍后重试。"),
            "check": ("FRONTEND_CAPTCHA_REQUIRED", "请完成验证。"),
        }.get(step.kind, ("INTERNAL_ERROR", "Oops, something went wrong."))
        yield _event(data={"error": {"code": code, "detail": detail}, "done": True}, done=True)

    def ending(self) -> Out:
        yield _event(phase="other", usage={"total_tokens": len(self.turn.text)})
        yield _event(phase="done", done=True)

    def stopped(self) -> Out:
        return self.ending()


class EditWire(PhaseWire):
    """Reasoning and tool calls are markup in the document. The answer's first words are an edit."""

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._document = ""
        self._thinking_at: int | None = None
        self._answer_at: int | None = None

    def think(self, piece: str, summary: bool) -> Out:
        piece = piece.replace("\n", "\n> ")
        if self._thinking_at is None:
            self._thinking_at = len(self._document)
            piece = f'<details type="reasoning" done="false">\n> {piece}'
        self._document += piece
        return super().think(piece, summary)

    def search(self, step: Search) -> Out:
        call = compact({"type": "mcp", "data": {"metadata": {"arguments": step.query}}})
        yield self._add(f'<glm_block view="">{call}</glm_block>\n', "tool_call")

    def text(self, piece: str) -> Out:
        if self._answer_at is None:
            yield self._add(piece, "answer")
            self._answer_at = len(self._document) - len(piece)
        else:
            self._document += piece
            yield from super().text(piece)

    def rewrite(self, text: str) -> Out:
        if self._answer_at is None:
            yield from self.text(text)
        else:
            yield self._edit(self._answer_at, text, "other")

    def _add(self, text: str, phase: str) -> bytes:
        if self._thinking_at is None:
            return self._edit(len(self._document), text, phase)
        start = self._document.index("false", self._thinking_at)
        self._thinking_at = None
        closed = f"true{self._document[start + len('false') :]}\n</details>\n"
        return self._edit(start, closed + text, phase)

    def _edit(self, start: int, text: str, phase: str) -> bytes:
        kept = self._document[:start]
        self._document = kept + text
        return _event(edit_index=_units(kept), edit_content=text, phase=phase)
