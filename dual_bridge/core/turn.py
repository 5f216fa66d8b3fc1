"""A turn: one prompt to one chat, and its answer.

Invariants: an end state is final; SENT is recorded before the click; nothing leads back to
QUEUED or PREPARING, so nothing can be sent twice.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field

from dual_bridge.core.model import Frozen, new_id
from dual_bridge.core.notes.generated import SAVED
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.prompt import Attachment, Prompt
from dual_bridge.core.routing import is_blank


class Source(StrEnum):
    USER_UI = "user-ui"
    USER_CHAT_TAB = "user-chat-tab"
    RELAY = "relay"
    SYSTEM = "system"


class TurnState(StrEnum):
    QUEUED = "queued"
    PREPARING = "preparing"
    SENT = "sent"
    GENERATING = "generating"
    COMPLETED = "completed"
    STOPPED = "stopped"
    INCOMPLETE = "incomplete"
    UNCERTAIN = "uncertain"
    FAILED = "failed"

    @property
    def ended(self) -> bool:
        return self not in _NEXT


_S = TurnState
_ENDS = {_S.COMPLETED, _S.STOPPED, _S.INCOMPLETE, _S.UNCERTAIN, _S.FAILED}
_NEXT: dict[TurnState, set[TurnState]] = {
    _S.QUEUED: {_S.PREPARING, _S.STOPPED, _S.FAILED},
    _S.PREPARING: {_S.SENT, _S.STOPPED, _S.FAILED},
    _S.SENT: {_S.GENERATING, *_ENDS},
    _S.GENERATING: {_S.GENERATING, *_ENDS},
}

Capture = Literal["network", "dom", "api"]


class Usage(Frozen):
    input_tokens: int
    output_tokens: int


class ToolUse(Frozen):
    """What a stream shows of tools, outside its text. It is for `serve`, and is not stored.

    `ran` names the site's own tools. `calls` are the names and JSON arguments of calls to tools
    that the site lacks: they follow `lead_in`, and are `refused` once the site has said so.
    """

    ran: tuple[str, ...] = ()
    calls: tuple[tuple[str, str], ...] = ()
    lead_in: str = ""
    refused: bool = False


class Document(Frozen):
    """A text file that a model wrote. The answer quotes it, so it is not stored again."""

    name: str
    text: str


class Answer(Frozen):
    """What a chat has said so far. As a preview it may still be rewritten."""

    text: str = ""
    reasoning: str = ""
    model: str | None = None
    capture: Capture = "network"
    tools: ToolUse = Field(default=ToolUse(), exclude=True)
    documents: tuple[Document, ...] = Field(default=(), exclude=True)
    files: tuple[Attachment, ...] = ()  # what the model made, once it is on disk

    @property
    def images(self) -> tuple[Attachment, ...]:
        """Less the drawings that are text, which the answer quotes."""
        kinds = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif")
        return tuple(file for file in self.files if file.media_type in kinds)


class Outcome(Answer):
    """How a turn ended. `confirmed` means that the site's own end marker was seen."""

    state: TurnState
    confirmed: bool = False
    notes: tuple[Note, ...] = ()
    error: Problem | None = None
    usage: Usage | None = None


class Exchange(Frozen):
    """A prompt and its answer that a conversation already holds."""

    prompt: str
    text: str
    attachments: tuple[Attachment, ...] = ()  # those that an API is to see again


class Turn(Frozen):
    id: str = Field(default_factory=new_id)
    conversation_id: str
    run_id: str | None = None
    step: str | None = None
    window: int
    site: str
    source: Source
    iteration: int = 0
    auto_relay: bool = False
    prompt: Prompt
    # For a prompt that the bridge put together: whose answers it carries, and the person's part.
    forwarded_from: tuple[str, ...] = ()
    own_words: str = ""
    answer: Answer = Answer()
    state: TurnState = TurnState.QUEUED
    confirmed: bool = False
    notes: tuple[Note, ...] = ()
    error: Problem | None = None
    usage: Usage | None = None
    url: str | None = None
    created_at: float
    sent_at: float | None = None
    first_text_at: float | None = None
    ended_at: float | None = None

    @property
    def usable(self) -> bool:
        """Whether its answer may be passed on."""
        return self.state is TurnState.COMPLETED and not is_blank(self.answer.text)

    @property
    def relayable(self) -> bool:
        """A relay passes on images too."""
        return self.usable or (self.state is TurnState.COMPLETED and bool(self.answer.images))

    @property
    def arrived(self) -> bool:
        """Whether the chat has its prompt, or may have."""
        return self.sent_at is not None and self.state is not TurnState.FAILED

    def advance(self, state: TurnState, **changes: Any) -> Self:
        if state not in _NEXT.get(self.state, ()):
            raise ValueError(f"a turn cannot go from {self.state} to {state}")
        return self.model_copy(update={**changes, "state": state})

    def end(self, outcome: Outcome, now: float) -> Self:
        return self.advance(outcome.state, ended_at=now).with_outcome(outcome)

    def with_outcome(self, outcome: Outcome) -> Self:
        fields = dict(outcome)
        answer = Answer(**{name: fields.pop(name) for name in Answer.model_fields})
        return self.model_copy(update={**fields, "answer": answer})

    @property
    def outcome(self) -> Outcome:
        rest = Outcome.model_fields.keys() - Answer.model_fields.keys()
        return Outcome(**dict(self.answer), **{name: getattr(self, name) for name in rest})


class Send(Frozen):
    """A prompt for one window, with the fields that its turn is to have."""

    window: int
    prompt: Prompt
    source: Source = Source.RELAY
    iteration: int = 0
    auto_relay: bool = False
    step: str | None = None
    own_words: str = ""
    based_on: tuple[str, ...] = ()  # the turns whose answers it carries


def saved_paths(notes: Sequence[Note]) -> list[str]:
    """Not `Answer.files`: an image that is only relayed lies in a temporary folder."""
    return [str(note.params["file"]) for note in notes if note.code == SAVED.code]


def contract_line(outcome: Outcome, *, window: int, site: str, iteration: int) -> dict[str, Any]:
    """The public JSON line of a turn."""
    error = outcome.error
    return {
        "window": window,
        "site": site,
        "state": outcome.state.value,
        "text": outcome.text,
        "reasoning": outcome.reasoning,
        "capture": outcome.capture,
        "confirmed": outcome.confirmed,
        "iteration": iteration,
        "model": outcome.model,
        "notes": [note.message for note in outcome.notes],
        "error": error
        and {"code": error.code, "message": error.message, "retryable": error.retryable},
        **({"saved_files": paths} if (paths := saved_paths(outcome.notes)) else {}),
    }
