"""The stream of ChatGPT's logged-out page: a JSON record per line."""

from ..script import Fail, Http
from ..turn import Turn
from ..wire import Out, Wire, compact
from .messages import refusal


def _record(kind: str, **fields: object) -> bytes:
    return compact({"version": 1, "type": kind, **fields}).encode() + b"\n"


class GuestWire(Wire):
    content_type = "application/x-ndjson"

    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._revision = 0

    def refusal(self, step: Fail) -> Http | None:
        return refusal(step)

    def opening(self) -> Out:
        conversation = self.turn.prompt.conversation
        yield self._control("started")
        yield _record("shared", html="<template></template>")
        yield self._control(
            "conversation-id", conversationId=conversation, canonicalPath=f"/uc/{conversation}"
        )

    def text(self, piece: str) -> Out:
        yield self._content("append" if self._revision else "replace", piece, "streaming")

    def rewrite(self, text: str) -> Out:
        yield self._content("replace", text, "streaming")

    def ending(self) -> Out:
        yield self._content("append", "", "complete")
        yield self._control("terminal-received", messageId=self.turn.id, terminalKind="complete")
        yield _record("end")

    def _control(self, kind: str, **fields: object) -> bytes:
        return _record("control", detail={"operationId": self.turn.key, "kind": kind, **fields})

    def _content(self, mode: str, markdown: str, status: str) -> bytes:
        self._revision += 1
        ids = {"messageId": self.turn.id, "revision": self._revision}
        return _record("content", **ids, mode=mode, markdown=markdown, status=status)
