"""Gemini's two transports. Both repeat the whole answer in every frame."""

import base64
import itertools

from ..protobuf import Message, encode
from ..script import Cite, Code, Fail, FollowUp
from ..wire import Out, Wire, compact, new_id

_RUNNING, _DONE = 1, 2
_sequence = itertools.count(1)


def _line(*items: object) -> bytes:
    text = compact(items)
    return f"{len(text.encode('utf-16-le')) // 2 + 2}\n{text}\n".encode()


def channel_chunk(payload: str) -> bytes:
    text = compact([[next(_sequence), [payload]]])
    return f"{len(text)}\n{text}".encode()


class _Cumulative(Wire):
    def citation_text(self, step: Cite) -> str:
        return f"[cite: {self.cited.index(step) + 1}]"

    def component_text(self, step: Code | FollowUp) -> str:
        if isinstance(step, Code):
            return super().component_text(step)
        return f'\n\n<FollowUp label="{step.label}" query="{step.label}" />'

    def text(self, piece: str) -> Out:
        yield self._snapshot(_RUNNING)

    def think(self, piece: str, summary: bool) -> Out:
        return self.text(piece)

    def image(self) -> Out:
        return self.text("")

    def rewrite(self, text: str) -> Out:
        return self.text(text)

    def ending(self) -> Out:
        yield self._snapshot(_DONE)

    @property
    def _ids(self) -> tuple[str, str, str]:
        reply = self.turn.id.replace("-", "")[:16]
        return f"c_{self.turn.prompt.conversation}", f"r_{reply}", f"rc_{reply}"

    @property
    def _text(self) -> str:
        marks = range(len(self.turn.images))
        host = "http://googleusercontent.com"
        return self.turn.text + "".join(f"\n{host}/image_generation_content/{n}" for n in marks)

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
        candidate[0], candidate[1], candidate[8] = self._ids[2], [self._text], [state]
        candidate[37] = [[self.turn.reasoning]] if self.turn.reasoning else None
        sources = [
            [[self.citation_text(c)], [[None, None, None, [[None, c.url, c.title]]]]]
            for c in self.cited
        ]
        candidate[12] = [{"44": sources}]
        inner: list[object] = [
            None,
            self._ids[:2],
            None,
            None,
            [candidate],
            ["mock-secret-location"],
        ]
        inner += [*[None] * (42 - len(inner)), self.turn.model]
        return _line(["wrb.fr", None, compact(inner)])


class ChannelWire(_Cumulative):
    def opening(self) -> Out:
        yield channel_chunk(base64.b64encode(encode({1: {}})).decode())
        yield self._update({2: {1: self._ids[0], 2: ""}}, reply=new_id())

    def failure(self, step: Fail) -> Out:
        return ()  # its form is not known, so only the page shows it

    def trailer(self) -> Out:
        yield self._update({11: {1: "A mock chat"}})
        yield self._update({21: {1: "mock-secret-token"}, 26: "mock-secret-token"})

    def _snapshot(self, state: int) -> bytes:
        sources: list[Message] = [
            {1: {1: self.citation_text(c)}, 2: {4: {1: {2: c.url, 3: c.title}}}} for c in self.cited
        ]
        candidate: Message = {
            1: self._ids[2],
            2: {1: self._text},
            9: {1: state},
            13: {44: sources},
            38: {1: {1: self.turn.reasoning}},
        }
        fields: Message = {5: candidate, 6: {1: "mock-secret-location"}, 43: self.turn.model}
        return self._update(fields, last=state == _DONE)

    def _update(self, fields: Message, reply: str = "", last: bool = False) -> bytes:
        response: Message = {2: {1: self._ids[0], 2: self._ids[1]}, **fields}
        event: Message = {1: int(last), 2: {1: reply or self._ids[1]}, 4: {4: response}}
        return channel_chunk(base64.b64encode(encode({2: {7: {1: event}}})).decode())
