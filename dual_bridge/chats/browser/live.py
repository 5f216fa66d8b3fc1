"""The turn that a tab is working on, as a state table. Nothing here does I/O or reads a clock.

Invariants: `Finished` is final; the decoder follows a turn only in a state that has its key; a
turn that fell back to the page never returns to its stream, which may have a hole in it.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

from dual_bridge.chrome.changes import Changes
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import Note
from dual_bridge.core.turn import Answer, Outcome
from dual_bridge.sites.decoder import Opened, StreamId, TurnKey

# Why an answer is read from the page of a site that has a decoder.
PageReason = Literal["no-request", "no-marker", "unreadable", "lost", "unheard", "old-browser"]
# "unheard": nothing broke, but the answer is due on a stream older than our listening.
Break = Literal["closed", "reloaded", "unheard"]


@dataclass(frozen=True, slots=True)
class Unrequested:
    """No request has been seen. A site without a decoder stays here."""


@dataclass(frozen=True, slots=True)
class Requested:
    key: TurnKey


@dataclass(frozen=True, slots=True)
class Streaming:
    key: TurnKey


@dataclass(frozen=True, slots=True)
class AwaitingResume:
    key: TurnKey
    since: float
    how: Break


@dataclass(frozen=True, slots=True)
class ReadingPage:
    reason: PageReason
    fallback: Outcome  # what stands if the page cannot be read either


@dataclass(frozen=True, slots=True)
class Finished:
    outcome: Outcome


State = Unrequested | Requested | Streaming | AwaitingResume | ReadingPage | Finished


def next_state(state: State, wanted: State) -> State:
    """`wanted` if the table allows that step, or else `state`. Callers pass the turn's own key."""
    match state, wanted:
        case Finished(), _:
            return state
        case AwaitingResume(how="reloaded"), AwaitingResume(key, since):
            return AwaitingResume(key, since, "reloaded")
        case (
            (_, Finished())
            | (Unrequested(), Requested())
            | (Requested() | AwaitingResume(), Streaming())
            | (Requested() | Streaming() | AwaitingResume(), AwaitingResume() | ReadingPage())
        ):
            return wanted
    return state


@dataclass(eq=False)
class LiveTurn:
    origin: Literal["bridge", "tab", "joined"]
    prompt: str = ""
    id: str = field(default_factory=new_id)
    marked: bool = False  # the page knows how things stood before it
    state: State = Unrequested()
    changes: Changes = field(default_factory=Changes)
    began_at: float = 0
    alive_at: float = 0
    # Until the site shows that it has the prompt, a turn in the tab is only a suspicion.
    accepted: bool = False
    stream: StreamId | None = None
    sent_files: tuple[str, ...] | None = None  # as `Began.files`
    request: Opened | None = None
    severed: bool = False  # the network cut the stream, so the page's done marker proves nothing
    off_page: bool = False  # the tab has moved on to another conversation
    from_page: Answer | None = None
    preview_due: bool = False
    stop_pressed: bool = False
    notes: list[Note] = field(default_factory=list)

    @property
    def key(self) -> TurnKey | None:
        state = self.state
        return state.key if isinstance(state, Requested | Streaming | AwaitingResume) else None

    @property
    def requested(self) -> bool:
        return self.stream is not None

    @property
    def answering(self) -> bool:
        """Whether the wait for a first sign of the answer is over."""
        return bool(self.from_page) or not isinstance(self.state, Unrequested | Requested)

    @property
    def outcome(self) -> Outcome | None:
        return self.state.outcome if isinstance(self.state, Finished) else None

    def move_to(self, wanted: State) -> None:
        before, self.state = self.state, next_state(self.state, wanted)
        if self.state is not before:
            self.changes.announce()

    def slept(self, seconds: float, until: float) -> None:
        """This process did not run for a while, which counts against no deadline."""
        self.began_at = min(self.began_at + seconds, until)
        self.alive_at = min(self.alive_at + seconds, until)
        if isinstance(self.state, AwaitingResume):
            self.state = replace(self.state, since=min(self.state.since + seconds, until))

    def show(self, from_page: Answer | None) -> None:
        """There is more to preview: this from the page, or else whatever the decoder has."""
        self.from_page = from_page
        if from_page or not self.preview_due:  # most frames then wake no task
            self.preview_due = True
            self.changes.announce()

    def note_stop(self) -> None:
        self.stop_pressed = True
        self.changes.announce()
