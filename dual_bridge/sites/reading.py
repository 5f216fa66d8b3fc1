"""One turn while it is read, and the rules for how it ends, which are the same on every site."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Answer, Document, Outcome, ToolUse, TurnState
from dual_bridge.sites import refusals
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Unreadable, check_answer

_SAME_OPENING = 200
_MAX_NOTES = 20
_NO_TOOLS = ToolUse()
# With one of these, an answer without text is not empty.
_IN_THE_TAB = {
    note.code
    for note in (notes.IMAGE, notes.DOCUMENT, notes.CANVAS_EDITED, notes.UNKNOWN_COMPONENT)
}
_MAX_AMENDMENTS = 32  # each builds the whole answer again


@dataclass(frozen=True, slots=True)
class Said:
    text: str = ""
    reasoning: str = ""
    model: str = ""
    notes: tuple[Note, ...] = ()
    tools: ToolUse = _NO_TOOLS
    documents: tuple[Document, ...] = ()


def ran(names: Iterable[str]) -> ToolUse:
    """The site's own tools at work."""
    return ToolUse(ran=tuple(dict.fromkeys(filter(None, names))))


def is_withdrawal(problem: Problem | None) -> bool:
    return problem is not None and problem.code == errors.CONTENT_BLOCKED.code


class Reading(ABC):
    """A site's subclass reads records, and calls one of the endings; the first one holds."""

    def __init__(self, conversation: str = "") -> None:
        self.key = ""  # given when the turn is announced
        self.conversation = conversation
        self.replied = False
        self.understood = False  # some record was in the site's format
        self.continues = False  # asked to carry on an answer that was cut short
        self.head = ""  # that answer, if it was seen
        self.outcome: Outcome | None = None
        self.reported: Outcome | None = None  # the outcome that the listener was last given
        self._amendments = 0

    @abstractmethod
    def read(self, record: Record) -> None:
        """Take one record of an HTTP reply. Raises Unreadable."""

    @abstractmethod
    def said(self) -> Said:
        """Built on demand, never per record."""

    @abstractmethod
    def is_followed_by(self, record: Record) -> bool:
        """Whether this record of a saved body opens another turn."""

    def refusal(self, value: Any) -> Problem | None:
        """The error that a JSON reply holds."""
        return refusals.in_envelope(value)

    def is_amended_by(self, record: Record) -> bool:
        """Whether this record, which follows the end marker, withdraws or changes the answer."""
        return is_withdrawal(self.refusal(record.value))

    @property
    def is_amendable(self) -> bool:
        return self.outcome is None or self.outcome.state is TurnState.COMPLETED

    def take(self, record: Record) -> None:
        """Read a record; after the end marker, only one that changes the answer."""
        if self.outcome:
            if not (self.is_amendable and self.is_amended_by(record)):
                return
            self.reopen()
        self.read(record)

    def reopen(self) -> None:
        """Take the ending back, so that another can replace it."""
        self.outcome = None
        self._amendments += 1
        if self._amendments > _MAX_AMENDMENTS:
            raise Unreadable

    def settle(self) -> None:  # noqa: B027
        """Its stream is over: end the turn if what came is enough."""

    def goes_on(self) -> bool:
        """Whether the answer is due on another stream, now that this one has closed."""
        return False

    def goes_unheard(self) -> bool:
        """Whether it is due on a stream that opened before we listened."""
        return False

    def ids(self) -> list[str]:
        """What later traffic may call this turn by."""
        return []

    def preview(self) -> Answer:
        said = self._whole()
        return Answer(
            text=said.text, reasoning=said.reasoning, model=said.model or None, tools=said.tools
        )

    def finish(self) -> None:
        """The site's own end marker came."""
        said = self._whole(checked=True)
        if self.continues and not self.head:
            self._end(said, TurnState.INCOMPLETE, errors.TAIL_ONLY())
        elif said.text.strip() or any(note.code in _IN_THE_TAB for note in said.notes):
            self._end(said, TurnState.COMPLETED, confirmed=True)
        else:
            self._end(said, TurnState.FAILED, errors.EMPTY_RESPONSE(), confirmed=True)

    def fail(self, problem: Problem) -> None:
        """The site reported an error."""
        said = self._whole()
        if is_withdrawal(problem):
            said = Said(model=said.model)
        self._end(said, TurnState.INCOMPLETE if said.text else TurnState.FAILED, problem)

    def break_off(self, problem: Problem) -> None:
        """The fault is not a refusal: the site may well have answered."""
        if not self.outcome:
            self._end(self._whole(), TurnState.INCOMPLETE, problem)

    def stop(self) -> None:
        self._end(self._whole(), TurnState.STOPPED)

    def abandon(self) -> None:
        self.outcome = self.outcome or self.unfinished()

    def unfinished(self) -> Outcome:
        """The outcome if nothing more comes."""
        if self.replied or self.reported:
            return _outcome(self._whole(), TurnState.INCOMPLETE, errors.STREAM_CUT())
        return _outcome(self._whole(), TurnState.UNCERTAIN, errors.NO_REPLY())

    def _whole(self, checked: bool = False) -> Said:
        said = self.said()
        text = well_formed(said.text)
        if not text.startswith(self.head[:_SAME_OPENING]):  # some sites tell it all again
            text = self.head + text
        if checked:
            check_answer(len(text))
        reasoning, model = well_formed(said.reasoning), well_formed(said.model[:100])
        told = tuple({repr(note): note for note in said.notes}.values())[:_MAX_NOTES]
        text, reasoning = text[:MAX_ANSWER_CHARS], reasoning[:MAX_ANSWER_CHARS]
        return Said(text, reasoning, model, told, said.tools, said.documents)

    def _end(
        self, said: Said, state: TurnState, error: Problem | None = None, confirmed: bool = False
    ) -> None:
        self.outcome = self.outcome or _outcome(said, state, error, confirmed)


def _outcome(
    said: Said, state: TurnState, error: Problem | None = None, confirmed: bool = False
) -> Outcome:
    return Outcome(
        state=state,
        text=said.text,
        reasoning=said.reasoning,
        model=said.model or None,
        notes=said.notes,
        tools=said.tools,
        documents=said.documents,
        error=error,
        confirmed=confirmed,
    )
