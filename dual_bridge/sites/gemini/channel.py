"""Gemini's newer transport: prompts are posted, and one long poll carries every answer.

Its protobuf messages mirror the older transport's arrays: field n is item n - 1. Only the fields
named here are decoded, so the person's location and the reply's tokens are never read.
"""

from base64 import b64decode
from contextlib import suppress
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.decoder import Responded
from dual_bridge.sites.gemini.turn import GeminiTurn
from dual_bridge.sites.ledger import Ledger, guarded
from dual_bridge.sites.replies import ReceiptReply
from dual_bridge.wire.protobuf import Fields, Schema
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, int_at, list_at, text_at
from dual_bridge.wire.webchannel import Batches

_EVENT, _SESSION_END = 2, 4
_RPC_CODES = {8: errors.RATE_LIMITED, 16: errors.LOGIN_REQUIRED}
_CANDIDATE: Schema = {1: str, 2: {1: str}, 9: {1: int}, 38: {1: {1: str}}}
# Known from the older transport alone, so a mismatch here loses no answer.
_EXTRAS: Schema = {
    13: {44: [{1: {1: str}, 2: [{4: {1: {2: str}}}]}], 59: {1: [{1: str, 3: {3: str}}]}},
    31: [{4: str, 5: str}],
}


def message_in(data: str) -> Fields:
    try:
        return Fields(b64decode(data + "=" * (-len(data) % 4), b"-_", validate=True))
    except ValueError:
        raise Unreadable from None


def _response_in(event: Fields) -> list[Any]:
    response = event.message(4).message(4)
    items = response.as_array({2: {1: str, 2: str}, 5: [_CANDIDATE], 43: str})
    for candidate, fields in zip(items[4] or (), response.messages(5), strict=True):
        for field, schema in _EXTRAS.items():
            with suppress(Unreadable):
                candidate[field - 1] = fields.as_array({field: schema})[field - 1]
    return items


class ChannelTurn(GeminiTurn):
    def __init__(self, listened: bool) -> None:
        super().__init__()
        self.listened = listened  # a long poll was open at some time in its life

    def ids(self) -> list[str]:
        return [self.reply]

    def goes_on(self) -> bool:
        return self.replied and self.listened

    def goes_unheard(self) -> bool:
        return self.replied and not self.listened

    def settle(self) -> None:
        """Only the event's own flag ends it."""

    def abandon(self) -> None:
        if self.goes_unheard():
            self.break_off(errors.STREAM_MISSED())
        super().abandon()


class Channel:
    """Outlives its long polls, which the server closes and the page reopens."""

    def __init__(self, ledger: Ledger[GeminiTurn]) -> None:
        self.ledger = ledger
        self.joins_ended = False  # in a saved stream, an answer that is already over counts too

    def turns(self) -> list[ChannelTurn]:
        return [turn for turn in self.ledger.newest_first() if isinstance(turn, ChannelTurn)]

    def read(self, payload: Any) -> None:
        if status := at(payload, "__sm__", "status", 0, 0):
            self._fail(status)
        elif payload in (["close"], ["stop"]):
            self.interrupt()
        elif payload != ["noop"] and at(payload, 0) != "c" and isinstance(payload, list):
            if not isinstance(at(payload, 0), str):
                raise Unreadable
            message = message_in(payload[0])
            for event in message.message(_EVENT).message(7).messages(1):
                self._update(_response_in(event), is_last=event.number(1) == 1)
            if _SESSION_END in message:
                self.interrupt()

    def interrupt(self) -> None:
        """No more may come of the open turns, as after Stop, which has no update of its own."""
        for turn in self.turns():
            self.ledger.report(turn, broken=True)

    def break_off(self, problem: Problem) -> None:
        turns = self.turns()
        if self.joins_ended and not (turns or self.ledger.ended):
            turns = [self._join()]
        for turn in turns:
            turn.break_off(problem)
            self.ledger.report(turn)

    def _join(self) -> ChannelTurn:
        self.ledger.begin(turn := ChannelTurn(listened=True))
        return turn

    def _fail(self, status: Any) -> None:
        code = int_at(status, 0) or int_at(status, "error", "code") or 0
        words = text_at(status, 1) or text_at(status, "error", "message")
        problem = _RPC_CODES[code]() if code in _RPC_CODES else refusals.named(str(code), words)
        for turn in self.turns() or ([self._join()] if self.joins_ended else []):
            turn.fail(problem)
            self.ledger.report(turn)

    def _update(self, response: list[Any], is_last: bool) -> None:
        # The first update has a temporary id, and titles and tokens follow the end: no candidates.
        if not list_at(response, 4):
            if is_last:
                self.interrupt()
            return
        if not (turn := self._owner(response, is_last)):
            return
        with guarded(turn):
            if turn.outcome:
                turn.reopen()
                is_last = True
            turn.read_response(response)
            if is_last and turn.is_done():
                turn.finish()
        turn.replied = True
        self.ledger.report(turn, broken=is_last and not turn.outcome)

    def _owner(self, response: list[Any], is_last: bool) -> GeminiTurn | None:
        reply, turns = text_at(response, 1, 1), self.turns()
        if found := next((turn for turn in turns if turn.reply == reply), None):
            return found
        if ended := next((t for t in self.ledger.ended if reply and t.reply == reply), None):
            return ended if ended.is_amendable and ended.is_rewritten_by(response) else None
        if reply in self.ledger.ended_ids:
            return None
        if turns and not (self.joins_ended and turns[0].reply):
            # What it took before, if anything, was the tail of a stopped answer.
            turns[0].reply = reply
            return turns[0]
        return self._join() if self.joins_ended or not is_last else None


class SendReply(ReceiptReply[GeminiTurn]):
    """No sign of life: a refusal may show on the page alone, which is watched until text comes."""

    def respond(self, head: Responded) -> None:
        if head.status < 300 and not head.challenged:
            self.turn.replied = True
        else:
            super().respond(head)


class ChannelReply:
    """One long poll."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._batches = Batches()
        self.readable = True

    def respond(self, head: Responded) -> None:
        self.readable = head.status < 300
        for turn in self._channel.turns() if self.readable else ():
            turn.listened = True
            if turn.reply:
                self._channel.ledger.report(turn)

    def feed(self, chunk: bytes) -> None:
        if not self.readable:
            return
        try:
            for payload in self._batches.feed(chunk):
                self._channel.read(payload)
        except Unreadable as error:
            self.readable = False
            self._channel.break_off(error.problem)

    def close(self) -> None:
        self._channel.interrupt()
