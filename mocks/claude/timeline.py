"""Claude's new transport: protobuf events in Connect frames, on one stream for all turns."""

import gzip
from collections.abc import Sequence

from ..protobuf import Message, encode
from ..script import Fail
from ..turn import Turn
from ..wire import Out, Wire

_USER, _ASSISTANT = 1, 2
_INLINE, _TIMELINE = 1, 2
_IDLE, _RUNNING, _FAILED = 1, 2, 5
_NORMAL, _REFUSAL, _CANCELLED, _ERROR = 1, 4, 10, 11
_COMPRESS_FROM = 200


def _frame(event: Message) -> bytes:
    payload = encode({1: event})
    packed = len(payload) >= _COMPRESS_FROM
    if packed:
        payload = gzip.compress(payload)
    return bytes([packed]) + len(payload).to_bytes(4) + payload


HEARTBEAT = _frame({6: {}})


def _said(message: str, text: str) -> tuple[Message, Message]:
    """A message's inline group, and its one block."""
    group = f"{message}-group"
    return {1: group, 2: message, 4: _INLINE}, {1: f"{message}-block", 2: group, 9: text}


def _answer(turn: Turn, stop_reason: int | None = None) -> Message:
    ended = {6: 1, 7: stop_reason} if stop_reason else {}
    return {1: turn.id, 3: _ASSISTANT, **ended, 11: turn.key}


def whole_state(turns: Sequence[Turn]) -> bytes:
    reasons = {"finished": _NORMAL, "stopped": _CANCELLED, "error": _ERROR}
    messages: list[Message] = []
    parts = []
    for turn in turns:
        messages += [{1: turn.key, 3: _USER, 6: 1}, _answer(turn, reasons.get(turn.prompt.outcome))]
        parts += [_said(turn.key, turn.prompt.text), _said(turn.id, turn.text)]
    return _frame({1: {1: 1, 3: messages, 4: [p[0] for p in parts], 5: [p[1] for p in parts]}})


class TimelineWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._pieces = 0

    def opening(self) -> Out:
        group, block = _said(self.turn.key, self.turn.prompt.text)
        echo: Message = {1: self.turn.key, 3: _USER, 6: 1}
        yield _frame(
            {
                1: {
                    2: {3: _RUNNING, 6: {2: self.turn.model}},
                    3: [echo, _answer(self.turn)],
                    4: group,
                    5: block,
                }
            }
        )

    def text(self, piece: str) -> Out:
        self._pieces += 1
        if self._pieces.bit_count() == 1:  # snapshots come between the appends, ever more rarely
            return self.rewrite(self.turn.text)
        return [_frame({2: {1: f"{self.turn.id}-block", 2: piece}})]

    def rewrite(self, text: str) -> Out:
        group, block = _said(self.turn.id, text)
        yield _frame({1: {4: group, 5: block}})

    def thought(self) -> Out:
        group, block = f"{self.turn.id}-timeline", f"{self.turn.id}-thinking"
        yield _frame({1: {4: {1: group, 2: self.turn.id, 4: _TIMELINE}, 5: {1: block, 2: group}}})
        yield _frame({2: {1: block, 6: {1: self.turn.reasoning}}})

    def keep_alive(self) -> Out:
        yield HEARTBEAT

    def failure(self, step: Fail) -> Out:
        if step.kind == "cap":
            yield _frame({4: {1: 3}})
            yield _frame({3: {1: "rate_limit_error", 2: "Limit reached.", 5: {1: step.wait_s}}})
        elif step.kind != "blocked":
            yield _frame({3: {1: "overloaded_error", 2: "Overloaded"}})
        yield self._finish(_REFUSAL if step.kind == "blocked" else _ERROR, _FAILED)

    def ending(self) -> Out:
        yield self._finish(_NORMAL, _IDLE)

    def stopped(self) -> Out:
        yield self._finish(_CANCELLED, _IDLE)

    def _finish(self, reason: int, status: int) -> bytes:
        return _frame({1: {2: {3: status}, 3: _answer(self.turn, reason)}})
