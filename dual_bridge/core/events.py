"""What a session tells its front end, in order."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, Self

from dual_bridge.core.delta import Delta
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import Direction
from dual_bridge.core.status import ChatStatus
from dual_bridge.core.turn import Exchange, Turn

RunState = Literal["running", "halted", "done", "stopped"]


@dataclass(frozen=True, kw_only=True)
class Event:
    time: float = field(default_factory=lambda: datetime.now(UTC).timestamp(), compare=False)
    window: int | None = None
    site: str | None = None
    command_id: str | None = None  # of the command that it answers


@dataclass(frozen=True, kw_only=True)
class TurnEvent(Event):
    """Holds the whole turn as it now stands, so a front end replaces by `turn.id`."""

    turn: Turn

    @classmethod
    def of(cls, turn: Turn, **more: Any) -> Self:
        return cls(turn=turn, window=turn.window, site=turn.site, **more)


@dataclass(frozen=True, kw_only=True)
class PromptObserved(TurnEvent):
    """A new turn: queued here, or typed in the tab."""

    replaces: str | None = None  # the turn that it retries


class TurnChanged(TurnEvent):
    """It is being prepared or sent, or has got its address or a note."""


class InjectionResult(TurnEvent):
    """The site took the prompt (the turn is generating), or the send failed."""


@dataclass(frozen=True, kw_only=True)
class ResponseChunk(Event):
    """A preview: how the answer differs from what the turn's earlier events left it as."""

    turn_id: str
    delta: Delta
    first_text_at: float | None = None

    def apply(self, turn: Turn) -> Turn:
        answer = self.delta.apply(turn.answer)
        return turn.model_copy(update={"answer": answer, "first_text_at": self.first_text_at})


class ResponseDone(TurnEvent):
    """Exactly one per turn, whatever its end state."""


@dataclass(frozen=True, kw_only=True)
class TurnAmended(TurnEvent):
    """An ended turn has another outcome: from its site, read again, or accepted."""

    withdrawn: bool = False  # it had a completed answer, which no longer stands


@dataclass(frozen=True, kw_only=True)
class ChatSwitched(Event):
    """The person opened another conversation in the tab, or chose another tab."""

    window: int


@dataclass(frozen=True, kw_only=True)
class TabStatus(Event):
    window: int
    site: str
    status: ChatStatus


@dataclass(frozen=True, kw_only=True)
class TabTranscript(Event):
    """What the conversation open in a tab already holds. It is neither stored nor relayed."""

    window: int
    url: str | None
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True, kw_only=True)
class ConversationOpened(Event):
    """New turns belong to `conversation_id`; its earlier ones, if any, are in the history."""

    conversation_id: str


class Accepted(Event):
    """The command was carried out."""


class ConsentRequired(Event):
    """Ask the person; on yes, set `relay.consent` and send the command again."""


@dataclass(frozen=True, kw_only=True)
class SettingsChanged(Event):
    """Every setting as it now stands."""

    settings: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Error(Event):
    """A problem outside any turn; a turn's own is in `turn.error`."""

    problem: Problem


@dataclass(frozen=True, kw_only=True)
class Notice(Event):
    note: Note


@dataclass(frozen=True, kw_only=True)
class InputReturned(Event):
    """A typed message that Stop took out of the queue."""

    targets: tuple[int, ...]
    text: str
    prompt: Prompt | None = None  # with its files; a note for the relay has none


@dataclass(frozen=True, kw_only=True)
class HeldForward:
    id: str
    target: int
    text: str


@dataclass(frozen=True, kw_only=True)
class RelayStatus(Event):
    """`reason` says why it paused or ended."""

    run_id: str | None = None
    state: Literal["off", "on", "paused", "ended", "stopped"]
    count: int
    limit: int
    direction: Direction = "both"
    step_mode: bool = False
    held: HeldForward | None = None
    reason: Problem | Note | None = None
    can_carry_on: bool = False
    in_turn: bool = False  # it is a discussion
    roles: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class RunStatus(Event):
    """A recipe's progress; `result` comes with "done"."""

    run_id: str | None = None
    recipe: str
    state: RunState
    step: str | None = None
    result: str | None = None
    reason: Problem | Note | None = None
