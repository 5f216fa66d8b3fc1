"""What the engine's parts share: the settings, the way out for events, and the record."""

import logging
from collections.abc import Callable
from typing import Any

import trio

from dual_bridge.config.config import Config
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import Error, Event, Notice, ResponseChunk, TurnEvent
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError, Note, Problem
from dual_bridge.core.turn import Turn
from dual_bridge.engine.record import Record

log = logging.getLogger("bridge")


class Watcher:
    """Follows the turns. Called at once, so nothing can come between a turn and its sequel."""

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        """`replaces` is the id of the turn that this one retries."""

    def turn_ended(self, turn: Turn) -> None:
        """Called again for a turn that is later accepted, or read again."""

    def turn_placed(self, turn: Turn) -> None:
        """An ended turn has learnt its conversation's address."""

    def chat_switched(self, window: int) -> None:
        """The person opened another conversation in the tab."""


class Hub:
    def __init__(self, config: Config, emit: Callable[[Event], None], record: Record) -> None:
        self.config = config
        self.record = record
        self.conversation_id = new_id()
        self.relay_id: str | None = None  # while the relay is on
        self.recipe_id: str | None = None  # while a recipe runs
        self.watchers: list[Watcher] = []
        self._emit = emit
        self._changed = trio.Event()

    @property
    def run_id(self) -> str | None:
        return self.recipe_id or self.relay_id

    def emit(self, event: Event) -> None:
        try:
            self._emit(event)
        except Exception:
            log.exception("the front end failed on %s", type(event).__name__)
        self.wake()

    def report(self, problem: Problem, **envelope: Any) -> None:
        log.error("%s", problem.code)
        self.emit(Error(problem=problem, **envelope))

    def remark(self, note: Note, **envelope: Any) -> None:
        self.emit(Notice(note=note, **envelope))

    def publish(self, kind: type[TurnEvent], turn: Turn) -> None:
        """Show a turn as it now stands, and have it stored."""
        self.record.save(turn, at_leisure=kind is ResponseChunk)
        self.emit(kind.of(turn))

    def wake(self) -> None:
        changed, self._changed = self._changed, trio.Event()
        changed.set()

    async def changed(self) -> None:
        await self._changed.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.changed()


def problem_of(error: BaseException) -> Problem:
    """Name any failure. One that was not foreseen is logged with its traceback."""
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    if isinstance(error, BridgeError):
        return error.problem
    log.error("unexpected failure", exc_info=error)
    return errors.INTERNAL_ERROR(kind=type(error).__name__)
