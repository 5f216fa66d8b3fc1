"""The readers of one HTTP reply: a turn's stream, or a document such as a history."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, Protocol

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.limits import MAX_FRAME_BYTES
from dual_bridge.sites import refusals
from dual_bridge.sites.decoder import Responded
from dual_bridge.sites.ledger import Ledger, R
from dual_bridge.wire.records import NotRecords, Record, Records
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import parse_or_none

_ERROR_BODY_BYTES = 256 * 1024
_MAX_DAMAGED_LINES = 100


class Reply(Protocol):
    def respond(self, head: Responded) -> None: ...

    def feed(self, chunk: bytes) -> None: ...

    def close(self) -> None: ...


class TurnReply(Generic[R]):
    """The reply to a turn's request."""

    def __init__(self, ledger: Ledger[R], turn: R) -> None:
        self.ledger = ledger
        self.turn = turn
        self._records = Records()
        self._status = 200
        self._error_body = bytearray()
        self._has_records = False

    @property
    def refused(self) -> bool:
        return self._status >= 300

    def respond(self, head: Responded) -> None:
        self._status = head.status
        if head.challenged:
            self.turn.fail(errors.HUMAN_CHECK())
        if head.challenged or not self.refused:
            self.ledger.report(self.turn)

    def feed(self, chunk: bytes) -> None:
        if self.refused:
            self._error_body += chunk[: _ERROR_BODY_BYTES - len(self._error_body)]
        elif chunk and self._listening():
            self._guard(lambda: self._read_all(self._records.feed(chunk)))
            self.ledger.report(self.turn)

    def close(self) -> None:
        if self.refused:
            self._refuse()
        elif self._listening():
            self._guard(self._read_rest)
        if self.turn.outcome or not self.turn.goes_on():
            self.ledger.report(self.turn, broken=True)

    def _guard(self, read: Callable[[], None]) -> None:
        try:
            read()
        except Unreadable as error:
            self.turn.break_off(error.problem)  # in a saved body, a later turn than at the start

    def _listening(self) -> bool:
        return self.turn.is_amendable

    def _read_all(self, records: Iterable[Record]) -> None:
        for record in records:
            self._has_records = True
            self._read(record)

    def _read(self, record: Record) -> None:
        self.turn.take(record)

    def _read_rest(self) -> None:
        try:
            self._read_all(self._records.close())
        except NotRecords as other:
            if not refusals.is_challenge(other.body):
                raise
            self.turn.fail(errors.HUMAN_CHECK())
        if not self.turn.outcome:
            if self._has_records and not self.turn.understood:
                raise Unreadable
            self.turn.settle()

    def _refuse(self) -> None:
        body, said = bytes(self._error_body), None
        with suppress(Unreadable):
            for record in (*self._records.feed(body), *self._records.close()):
                said = said or self.turn.refusal(record.value)
        self.turn.fail(refusals.of_reply(self._status, body, said))


class ReceiptReply(TurnReply[R]):
    """It holds an error or nothing: the answer comes on a stream that carries every turn."""

    def feed(self, chunk: bytes) -> None:
        if self.refused:
            super().feed(chunk)


class ResumeReply(TurnReply[R]):
    """The page asks for a turn again. It may be refused and ask once more, so that ends nothing.

    `start` runs at the first record; a turn that was never seen begins only then, as joined.
    """

    def __init__(self, ledger: Ledger[R], turn: R, start: Callable[[], None]) -> None:
        super().__init__(ledger, turn)
        self._start: Callable[[], None] | None = start

    def _read(self, record: Record) -> None:
        if self._start:
            if self.turn.refusal(record.value) and not self.turn.key:
                return
            if not self.turn.key:
                self.ledger.begin(self.turn)
            self._start()
            self._start = None
        super()._read(record)

    def _refuse(self) -> None:
        pass


class SavedReply(TurnReply[R]):
    """A body from a file, which may hold the replies of several turns in a row."""

    def __init__(self, ledger: Ledger[R], new_turn: Callable[[], R]) -> None:
        super().__init__(ledger, ledger.begin(new_turn()))
        self._new_turn = new_turn
        self._damaged = 0

    def feed(self, chunk: bytes) -> None:
        """Nothing is reported before the last line, and a damaged line hides no later turn."""
        if self.refused:
            super().feed(chunk)
            return
        while self._damaged <= _MAX_DAMAGED_LINES:
            try:
                self._read_all(self._records.feed(chunk))
                return
            except Unreadable as error:
                chunk, self._damaged = b"", self._damaged + 1
                self.turn.break_off(error.problem)

    def _listening(self) -> bool:
        return self._damaged <= _MAX_DAMAGED_LINES

    def _read(self, record: Record) -> None:
        if self.turn.is_followed_by(record):
            self.ledger.report(self.turn)
            self.turn = self.ledger.begin(self._new_turn())
        self.turn.replied = True
        self.turn.take(record)


class DocumentReply:
    """One JSON document. A refused, damaged or huge one is no turn's concern, and is dropped."""

    def __init__(self, use: Callable[[Any], None]) -> None:
        self._use = use
        self._body: bytearray | None = bytearray()

    def respond(self, head: Responded) -> None:
        if head.status >= 400:
            self._body = None

    def feed(self, chunk: bytes) -> None:
        if self._body is not None and len(self._body) <= MAX_FRAME_BYTES:
            self._body += chunk

    def close(self) -> None:
        if self._body and (value := parse_or_none(self._body)):
            with suppress(Unreadable):
                self._use(value)
