"""One run of a recipe. Like the relay, it acts only on what has just happened, and never blocks."""

import logging
import math
from typing import Literal

import trio

from dual_bridge.core.allowance import Allowance
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.events import RunStatus
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import recipe as notes
from dual_bridge.core.notes import relay as relay_notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.recipe_course import Ask, Course, Order
from dual_bridge.core.routing import is_blank
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.engine.hub import Hub, Watcher
from dual_bridge.engine.repair import Repair
from dual_bridge.engine.windows import Windows
from dual_bridge.store import records

log = logging.getLogger("bridge.relay")

RunState = Literal["running", "halted", "done", "stopped"]


class Run(Watcher):
    def __init__(
        self, order: Order, hub: Hub, windows: Windows, repair: Repair, run_id: str | None = None
    ) -> None:
        self.id = run_id or new_id()
        self.order = order
        self.state: RunState = "running"
        self._hub = hub
        self._windows = windows
        self._repair = repair
        self._conversation_id = hub.conversation_id
        self._course = Course(order)
        self._stages = self._course.stages()
        self._stage: tuple[Ask, ...] = next(self._stages)
        self._opening = True  # the first stage carries no model's text, so it is no forward
        self._turns: dict[str, Turn] = {}  # each step's latest, by label
        self._allowance = Allowance(hub.config.settings.relay.max_iterations)
        self._due = 0.0
        self._hold: Note | None = None  # what keeps the next sends back
        self._result: str | None = None
        self._shown: RunStatus | None = None

    @property
    def over(self) -> bool:
        return self.state in ("done", "stopped")

    def restore(self, turns: list[Turn]) -> None:
        """Take the stored turns as answers, and wait where they end."""
        mine = [turn for turn in turns if turn.run_id == self.id and turn.step]
        self._turns = {str(turn.step): turn for turn in mine}
        self._allowance.count = max((turn.iteration for turn in mine), default=0)
        self._hold = notes.WAS_CUT_OFF()
        self._review()

    def pause(self, reason: Note | None = None) -> None:
        self._hold = reason or notes.PAUSED()
        self._review()

    def resume(self) -> None:
        """End a pause. A step that failed goes on halting the run."""
        if self._hold and self._hold.code != notes.WAS_CUT_OFF.code:
            self._hold = None
            self._review()

    def stop(self) -> None:
        if not self.over:
            self._show("stopped")

    async def carry_on(self) -> None:
        if (unsent := self._unsent()) and not self._opening:
            self._allowance.grant(len(unsent))
        self._hold, self._due = None, 0
        try:
            for turn in self._unusable():
                if self._turns[str(turn.step)] is not turn or self.over:
                    continue
                await self._repair.take_up(turn)
        finally:
            self._review()

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        if turn.run_id == self.id and turn.step in [ask.label for ask in self._stage]:
            self._turns[str(turn.step)] = turn
            if replaces:
                self._review()

    def turn_ended(self, turn: Turn) -> None:
        known = self._turns.get(str(turn.step))
        if known and known.id == turn.id:
            self._turns[str(turn.step)] = turn
            self._review()

    def chat_switched(self, window: int) -> None:
        if window in self.order.recipe.windows:
            self.pause(window_errors.CHAT_SWITCHED(window=window))

    def announce(self) -> None:
        if self._shown:
            self._hub.emit(self._shown.model_copy(update={"id": new_id()}))

    async def drive(self) -> None:
        self._review()
        while not self.over:
            with trio.move_on_at(self._send_if_due()):
                await self._hub.changed()

    def _send_if_due(self) -> float:
        """Returns when to look again, should nothing happen before."""
        if self.state != "running" or not (asks := self._unsent()):
            return math.inf
        if trio.current_time() < self._due:
            return self._due
        for ask in asks:
            self._windows[ask.step.window].submit(
                self._course.prompt(ask),
                source=Source.SYSTEM if self._opening else Source.RELAY,
                iteration=0 if self._opening else self._allowance.spend(),
                auto_relay=not self._opening,
                run_id=self.id,
                step=ask.label,
            )
        self._review()
        return math.inf

    def _unsent(self) -> list[Ask]:
        return [ask for ask in self._stage if ask.label not in self._turns]

    def _unusable(self) -> list[Turn]:
        turns = (self._turns[ask.label] for ask in self._stage if ask.label in self._turns)
        return [turn for turn in turns if turn.state.ended and not _usable(turn)]

    def _review(self) -> None:
        """Move past every stage that is answered, and say how things stand."""
        if self.over:
            return
        while all(_usable(self._turns.get(ask.label)) for ask in self._stage):
            for ask in self._stage:
                self._course.answered(ask, self._turns[ask.label].answer.text)
            if not (stage := next(self._stages, None)):
                self._result = self._course.result()
                self._show("done")
                return
            self._stage, self._opening = stage, False
            self._due = trio.current_time() + self._hub.config.settings.relay.debounce_ms / 1000
        reason = self._hold or self._obstacle()
        self._show("halted" if reason else "running", reason)

    def _obstacle(self) -> Note | None:
        for turn in self._unusable():
            if turn.state is TurnState.STOPPED:
                return relay_notes.STOPPED_IN_TAB(window=turn.window)
            return turn.error or errors.NO_TEXT(step=str(turn.step))
        self._allowance.portion = self._hub.config.settings.relay.max_iterations
        unsent = self._unsent()
        if unsent and not self._opening and not self._allowance.covers(len(unsent)):
            return notes.LIMIT_REACHED(limit=self._allowance.limit)
        return None

    def _show(self, state: RunState, reason: Note | None = None) -> None:
        old, self.state = self._shown, state
        self._hub.recipe_id = None if self.over else self.id
        step = ", ".join(ask.label for ask in self._stage)
        if old and (old.state, old.step, old.reason) == (state, step, reason):
            return
        name, order = self.order.name, self.order.model_dump_json()
        log.info("recipe %s, step %s: %s", name, step, state)
        if not old or old.state != state:
            record = records.Run(self.id, self._conversation_id, name, state, self._result, order)
            self._hub.record.save_run(record)
        self._shown = RunStatus(
            recipe=name,
            state=state,
            step=step,
            result=self._result,
            reason=reason,
            run_id=self.id,
            conversation_id=self._conversation_id,
            iteration=self._allowance.count,
        )
        self._hub.emit(self._shown)


def _usable(turn: Turn | None) -> bool:
    return turn is not None and turn.state is TurnState.COMPLETED and not is_blank(turn.answer.text)
