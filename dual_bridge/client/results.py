"""What the Python API returns."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Self

from dual_bridge.core import turn as core
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.store import records


@dataclass(frozen=True)
class Turn:
    """One prompt to one chat, and its answer: the JSON line's fields, and where it is stored."""

    window: int
    site: str
    state: str
    text: str
    reasoning: str
    capture: str
    confirmed: bool
    iteration: int
    model: str | None
    notes: list[str]
    error: Problem | None
    id: str
    conversation_id: str
    prompt: str = field(repr=False)
    sent: bool
    ended: bool
    step: str | None
    url: str | None
    saved_files: list[str]

    @classmethod
    def of(cls, turn: core.Turn) -> Self:
        return cls(
            window=turn.window,
            site=turn.site,
            state=turn.state.value,
            text=turn.answer.text,
            reasoning=turn.answer.reasoning,
            capture=turn.answer.capture,
            confirmed=turn.confirmed,
            iteration=turn.iteration,
            model=turn.answer.model,
            notes=[note.message for note in turn.notes],
            error=turn.error,
            id=turn.id,
            conversation_id=turn.conversation_id,
            prompt=turn.prompt.text,
            sent=turn.sent_at is not None,
            ended=turn.state.ended,
            step=turn.step,
            url=turn.url,
            saved_files=core.saved_paths(turn.notes),
        )

    def raise_for_error(self) -> Self:
        """Raise `TurnError` if it has an error; else return it."""
        if self.error:
            raise TurnError(self.error, [self])
        return self


class TurnError(BridgeError):
    """A problem, with the turns that it ended."""

    def __init__(self, problem: Problem, turns: list[Turn]) -> None:
        super().__init__(problem)
        self.turns = turns


@dataclass(frozen=True)
class RunResult:
    """The end of a relay or a recipe. `state` is "done", "halted" or "stopped"."""

    state: str
    turns: list[Turn]
    result: str | None
    reason: str | None
    error: Problem | None
    conversation_id: str


@dataclass(frozen=True)
class Conversation:
    """A stored conversation."""

    id: str
    kind: str
    title: str
    sites: dict[int, str]
    updated_at: datetime
    turn_count: int
    running: bool

    @classmethod
    def of(cls, stored: records.Conversation) -> Self:
        return cls(
            id=stored.id,
            kind=stored.kind,
            title=stored.title,
            sites={window.number: window.site for window in stored.windows},
            updated_at=datetime.fromtimestamp(stored.updated_at, UTC),
            turn_count=stored.turn_count,
            running=stored.running,
        )
