"""The rules of a run: a relay, a recipe or a merge. The engine's `Run` does what they decide.

A policy does no I/O and reads no clock. It hears of each turn at once, so nothing can come between
an answer and the decision about it.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from dual_bridge.core.errors import relay as errors
from dual_bridge.core.events import Event, RunState
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.rules import Rules
from dual_bridge.core.turn import Send, Turn


@dataclass(frozen=True)
class Due:
    """When the next sends may leave. With `window`, they also wait until that one is free."""

    at: float
    window: int | None = None


class Checkpoint(Frozen):
    """What the history keeps of a run that is not a relay. `progress` is the policy's own."""

    name: str
    state: RunState
    result: str | None = None
    progress: str = ""


class Policy(ABC):
    finite: ClassVar[bool] = True  # False for one that can go on as long as the session

    def __init__(self, rules: Rules, run_id: str | None) -> None:
        self.rules = rules
        self.run_id = run_id
        self.reason: Note | None = None  # why it halted or ended
        self.result: str | None = None
        self.notices: list[Event] = []  # for the driver to take and emit

    @property
    @abstractmethod
    def progress(self) -> RunState: ...

    @property
    @abstractmethod
    def due(self) -> Due | None:
        """None while there is nothing to send."""

    @abstractmethod
    def take(self) -> list[Send]:
        """Hand over what is due, exactly as it is to be sent."""

    @abstractmethod
    def turn_ended(self, turn: Turn, now: float) -> None:
        """Called for every turn of the session, and again when one is amended."""

    @abstractmethod
    def turn_withdrawn(self, turn: Turn, called_off: Sequence[Turn]) -> None:
        """A completed answer no longer stands. The unsent turns built on it are about to stop."""

    @abstractmethod
    def pause(self, reason: Note | None = None) -> None: ...

    @abstractmethod
    def resume(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    def status(self) -> Event | None:
        """How things stand. The driver emits it whenever it differs from the last."""
        return None

    def saved(self) -> Frozen | None:
        """A `Checkpoint`, or a relay's `Backlog`. The driver stores it whenever it changes."""
        return None

    def owns(self, turn: Turn) -> bool:
        return self.run_id is not None and turn.run_id == self.run_id

    def set_rules(self, rules: Rules) -> None:
        self.rules = rules

    def carry_on(self) -> list[Turn]:
        """Go on after a halt. The driver retries or rereads the turns that are returned."""
        raise BridgeError(errors.NOTHING_TO_CARRY_ON())

    def waits_for(self, turn: Turn) -> bool:
        """Whether a turn that `carry_on` returned still halts the run."""
        return False

    def goes_on_without(self, problem: Problem) -> bool:
        """Whether the other turns of `carry_on` are still taken up, after one could not be."""
        return False

    def halt(self, reason: Note | None) -> None:  # noqa: B027
        """A turn that `carry_on` returned could not be repaired."""

    def turn_began(self, turn: Turn, replaces: str | None) -> None:  # noqa: B027
        """`replaces` is the id of the turn that this one retries."""

    def all_turns_ended(self) -> None:  # noqa: B027
        """None of the run's turns is open any more."""

    def chat_switched(self, window: int, reason: Note) -> None:
        self.pause(reason)
