"""Kimi's stream: JSON frames in Connect envelopes, each of which sets or appends to one object."""

import base64

from ..script import Cite, Fail, Http, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact, new_id


def _envelope(value: Json, flags: int = 0) -> bytes:
    payload = compact(value).encode()
    return bytes([flags]) + len(payload).to_bytes(4) + payload


class KimiWire(Wire):
    content_type = "application/connect+json"

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._offset = 0
        self._blocks: list[str] = []
        self._cited = [step for step in turn.reply.steps if isinstance(step, Cite)]

    def refusal(self, step: Fail) -> Http | None:
        if step.kind == "login":
            return Http(401, compact({"code": "unauthenticated"}))
        return super().refusal(step)

    def citation_text(self, step: Cite) -> str:
        return f"[^{self._cited.index(step) + 1}^]"

    def opening(self) -> Out:
        asked, prompt = new_id(), self.turn.prompt
        yield self._frame("set", "chat.lastRequest", chat={"id": prompt.conversation})
        blocks = [{"id": "", "text": {"content": prompt.text}}]
        echo = {"id": asked, "role": "user", "status": "MESSAGE_STATUS_COMPLETED", "blocks": blocks}
        yield self._frame("set", "message", message=echo)
        answer = {"id": self.turn.id, "parentId": asked, "role": "assistant"}
        yield self._frame(
            "set", "message", message={**answer, "status": "MESSAGE_STATUS_GENERATING"}
        )

    def text(self, piece: str) -> Out:
        yield self._write("text", piece)

    def think(self, piece: str, summary: bool) -> Out:
        if not self._blocks:
            yield self._new_block("stage", {"name": "STAGE_NAME_THINKING"})
        yield self._write("think", piece)

    def search(self, step: Search) -> Out:
        tool = {"toolCallId": "web_search:1", "name": "web_search", "status": "STATUS_DONE"}
        yield self._new_block("tool", {**tool, "args": compact({"queries": [step.query]})})

    def cite(self, step: Cite) -> Out:
        source = {
            "id": str(self._cited.index(step) + 1),
            "base": {"title": step.title, "url": step.url},
        }
        message = {"id": self.turn.id, "refs": {"searchChunks": [source]}}
        yield self._frame("append", "message.refs.searchChunks", message=message)
        for piece in self.turn.reply.pieces(self.citation_text(step)):
            yield from self.text(piece)

    def keep_alive(self) -> Out:
        yield _envelope({"eventOffset": self._offset, "heartbeat": {}})

    def failure(self, step: Fail) -> Out:
        if step.kind == "cap":
            details = [{"type": "common.error.v1.ErrorDetail", "value": _DETAIL}]
            yield _envelope({"error": {"code": "resource_exhausted", "details": details}}, 2)
            return
        error = {"reason": "REASON_UNSPECIFIED", "localizedMessage": {"message": "请稍后重试。"}}
        yield self._new_block("exception", {"error": error})
        yield from self.trailer()

    def ending(self) -> Out:
        yield self._status("COMPLETED")

    def trailer(self) -> Out:
        yield self._frame("set", "chat.name", chat={"name": "A mock chat"})
        yield _envelope({"eventOffset": self._offset + 1, "done": {}})
        yield _envelope({}, 2)

    def stopped(self) -> Out:
        """A stopped answer ends as a finished one does."""
        yield from self.ending()
        yield from self.trailer()

    def _status(self, word: str) -> bytes:
        message = {"id": self.turn.id, "status": f"MESSAGE_STATUS_{word}"}
        return self._frame("set", "message.status", message=message)

    def _write(self, kind: str, content: str) -> bytes:
        if self._blocks[-1:] != [kind]:
            return self._new_block(kind, {"content": content})
        block = {"id": str(len(self._blocks)), kind: {"content": content}}
        return self._frame("append", f"block.{kind}.content", block=block)

    def _new_block(self, kind: str, value: Json) -> bytes:
        self._blocks.append(kind)
        block = {"id": str(len(self._blocks)), "parentId": "", kind: value}
        return self._frame("set", f"block.{kind}", block=block)

    def _frame(self, operation: str, mask: str, **masked: Json) -> bytes:
        self._offset += 1
        return _envelope({"op": operation, "mask": mask, "eventOffset": self._offset, **masked})


_DETAIL = base64.b64encode(b"\x08\x01").decode()
