"""What a session tells its front end, in order."""

from typing import Any, Literal, Self

from pydantic import Field

from dual_bridge.core.choices import Choices
from dual_bridge.core.commands import Direction
from dual_bridge.core.delta import Delta
from dual_bridge.core.envelope import Envelope
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatStatus
from dual_bridge.core.turn import Exchange, Turn

RunState = Literal["running", "halted", "done", "stopped"]


class Event(Envelope):
    command_id: str | None = None


class TurnEvent(Event):
    """Holds the whole turn as it now stands, so a front end replaces by `turn.id`."""

    turn: Turn

    @classmethod
    def of(cls, turn: Turn, **more: Any) -> Self:
        return cls(
            **more,
            turn=turn,
            turn_id=turn.id,
            window=turn.window,
            site=turn.site,
            source=turn.source,
            iteration=turn.iteration,
            auto_relay=turn.auto_relay,
            run_id=turn.run_id,
            conversation_id=turn.conversation_id,
        )


class PromptObserved(TurnEvent):
    """A new turn: queued here, or typed in the tab."""

    type: Literal["PROMPT_OBSERVED"] = "PROMPT_OBSERVED"
    replaces: str | None = None  # the turn that it retries


class TurnChanged(TurnEvent):
    """It is being prepared or sent, or has got its address or a note."""

    type: Literal["TURN_CHANGED"] = "TURN_CHANGED"


class InjectionResult(TurnEvent):
    """The site took the prompt (the turn is generating), or the send failed."""

    type: Literal["INJECTION_RESULT"] = "INJECTION_RESULT"


class ResponseChunk(Event):
    """A preview: how the answer differs from what the turn's earlier events left it as."""

    type: Literal["RESPONSE_CHUNK"] = "RESPONSE_CHUNK"
    turn_id: str
    delta: Delta
    first_text_at: float | None = None

    def apply(self, turn: Turn) -> Turn:
        answer = self.delta.apply(turn.answer)
        return turn.model_copy(update={"answer": answer, "first_text_at": self.first_text_at})


class ResponseDone(TurnEvent):
    """Exactly one per turn, whatever its end state."""

    type: Literal["RESPONSE_DONE"] = "RESPONSE_DONE"


class TurnAmended(TurnEvent):
    """An ended turn has another outcome: from its site, read again, or accepted."""

    type: Literal["TURN_AMENDED"] = "TURN_AMENDED"
    withdrawn: bool = False  # it had a completed answer, which no longer stands


class ChatSwitched(Event):
    """The person opened another conversation in the tab, or chose another tab."""

    type: Literal["CHAT_SWITCHED"] = "CHAT_SWITCHED"
    window: int


class TabStatus(Event):
    type: Literal["TAB_STATUS"] = "TAB_STATUS"
    window: int
    site: str
    status: ChatStatus


class TabTranscript(Event):
    """What the conversation open in a tab already holds. It is neither stored nor relayed."""

    type: Literal["TAB_TRANSCRIPT"] = "TAB_TRANSCRIPT"
    window: int
    url: str | None
    exchanges: tuple[Exchange, ...]


class ChoicesListed(Event):
    type: Literal["CHOICES_LISTED"] = "CHOICES_LISTED"
    window: int
    choices: Choices


class ConversationOpened(Event):
    """New turns belong to `conversation_id`; its earlier ones, if any, are in the history."""

    type: Literal["CONVERSATION_OPENED"] = "CONVERSATION_OPENED"
    conversation_id: str


class Accepted(Event):
    type: Literal["ACCEPTED"] = "ACCEPTED"


class ConsentRequired(Event):
    """Ask the person; on yes, set `relay.consent` and send the command again."""

    type: Literal["CONSENT_REQUIRED"] = "CONSENT_REQUIRED"


class SettingsChanged(Event):
    """Every setting as it now stands."""

    type: Literal["SETTINGS_CHANGED"] = "SETTINGS_CHANGED"
    settings: dict[str, Any]


class Error(Event):
    """A problem outside any turn; a turn's own is in `turn.error`."""

    type: Literal["ERROR"] = "ERROR"
    problem: Problem


class Notice(Event):
    type: Literal["NOTICE"] = "NOTICE"
    note: Note


class InputReturned(Event):
    """A typed message that Stop took out of the queue."""

    type: Literal["INPUT_RETURNED"] = "INPUT_RETURNED"
    targets: tuple[int, ...]
    text: str
    prompt: Prompt | None = None  # with its files; a note for the relay has none


class HeldForward(Frozen):
    id: str
    target: int
    text: str


class RelayStatus(Event):
    """`reason` says why it paused or ended."""

    type: Literal["RELAY_STATUS"] = "RELAY_STATUS"
    state: Literal["off", "on", "paused", "ended", "stopped"]
    count: int
    limit: int
    direction: Direction = "both"
    step_mode: bool = False
    held: HeldForward | None = None
    reason: Problem | Note | None = None
    can_carry_on: bool = False
    in_turn: bool = False  # it is a discussion
    roles: dict[int, str] = Field(default_factory=dict)


class RunStatus(Event):
    """A recipe's progress; `result` comes with "done"."""

    type: Literal["RUN_STATUS"] = "RUN_STATUS"
    recipe: str
    state: RunState
    step: str | None = None
    result: str | None = None
    reason: Problem | Note | None = None
