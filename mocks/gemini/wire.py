"""Gemini's two transports. Both repeat the whole answer in every frame."""

import base64
import itertools

from ..protobuf import Message, encode
from ..script import Fail
from ..wire import Out, Wire, compact

_RUNNING, _DONE = 1, 2
_sequence = itertools.count(1)


def _line(*items: object) -> bytes:
    text = compact(items)
    return f"{len(text.encode('utf-16-le')) // 2 + 2}\n{text}\n".encode()


def channel_chunk(payload: str) -> bytes:
    text = compact([[next(_sequence), [payload]]])
    return f"{len(text)}\n{text}".encode()


class _Cumulative(Wire):
    def text(self, piece: str) -> Out:
        yield self._snapshot(_RUNNING)

    def think(self, piece: str, summary: bool) -> Out:
        return self.text(piece)

    def rewrite(self, text: str) -> Out:
        return self.text(text)

    def ending(self) -> Out:
        yield self._snapshot(_DONE)

    @property
    def _ids(self) -> tuple[str, str, str]:
        reply = self.turn.id.replace("-", "")[:16]
        return f"c_{self.turn.prompt.conversation}", f"r_{reply}", f"rc_{reply}"

    def _snapshot(self, state: int) -> bytes:
        raise NotImplementedError


class StreamGenerateWire(_Cumulative):
    content_type = "application/json; charset=utf-8"

    def opening(self) -> Out:
        yield b")]}'\n\n"

    def failure(self, step: Fail) -> Out:
        code = 1037 if step.kind == "cap" else 1013
        info = ["type.googleapis.com/assistant.boq.bard.application.BardErrorInfo", [code]]
        yield _line(["wrb.fr", None, None, None, None, [8, None, [info]]])
        yield from self._closing()

    def trailer(self) -> Out:
        yield _line(["wrb.fr", None, compact([None, self._ids[:2], {"11": ["A mock chat"]}])])
        yield from self._closing()

    def _closing(self) -> Out:
        yield _line(["di", 120], ["af.httprm", 120, "-1", 1])
        yield _line(["e", 9, None, None, 999])

    def _snapshot(self, state: int) -> bytes:
        candidate: list[object] = [None] * 38
        candidate[0], candidate[1], candidate[8] = self._ids[2], [self.turn.text], [state]
        candidate[37] = [[self.turn.reasoning]] if self.turn.reasoning else None
        inner = [None, self._ids[:2], None, None, [candidate], ["mock-secret-location"]]
        return _line(["wrb.fr", None, compact(inner)])


class ChannelWire(_Cumulative):
    def failure(self, step: Fail) -> Out:
        return ()  # its form is not known, so only the page shows it

    def _snapshot(self, state: int) -> bytes:
        conversation, reply, name = self._ids
        candidate: Message = {
            1: name,
            2: {1: self.turn.text},
            9: {1: state},
            38: {1: {1: self.turn.reasoning}},
        }
        response: Message = {2: {1: conversation, 2: reply}, 5: candidate}
        payload = encode({2: {7: {1: {1: int(state == _DONE), 4: {4: response}}}}})
        return channel_chunk(base64.b64encode(payload).decode())
