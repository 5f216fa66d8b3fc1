"""The rules of one run of a recipe: a stage is sent once the one before it is answered."""

from collections.abc import Sequence

from dual_bridge.core.allowance import Allowance
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.events import RunState, RunStatus
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import recipe as notes
from dual_bridge.core.notes import relay as relay_notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.recipe_course import Ask, Course, Order
from dual_bridge.core.run import Checkpoint, Due, Policy, Rules
from dual_bridge.core.turn import Send, Source, Turn, TurnState


class RecipePolicy(Policy):
    def __init__(self, order: Order, rules: Rules, run_id: str | None = None) -> None:
        super().__init__(rules, run_id or new_id())
        self.order = order
        self._stored_order = order.model_dump_json()
        self._state: RunState = "running"
        self._turns: dict[str, Turn] = {}  # each step's latest, by label
        self._allowance = Allowance(rules.limit)
        self._due = 0.0
        self._hold: Note | None = None  # what keeps the next sends back
        self._rewind()

    @property
    def progress(self) -> RunState:
        return self._state

    @property
    def due(self) -> Due | None:
        return Due(self._due) if self._state == "running" and self._unsent() else None

    def status(self) -> RunStatus:
        return RunStatus(
            recipe=self.order.name,
            state=self._state,
            step=", ".join(ask.label for ask in self._stage),
            result=self.result,
            reason=self.reason,
            run_id=self.run_id,
            iteration=self._allowance.count,
        )

    def saved(self) -> Checkpoint:
        return Checkpoint(
            name=self.order.name, state=self._state, result=self.result, progress=self._stored_order
        )

    def owns(self, turn: Turn) -> bool:
        return super().owns(turn) and turn.step is not None

    def take(self) -> list[Send]:
        return [self._send(ask) for ask in self._unsent()]

    def restore(self, turns: Sequence[Turn]) -> None:
        """Take the stored turns as answers, and wait where they end."""
        mine = [turn for turn in turns if self.owns(turn)]
        # A step that was called off is written anew: its prompt may quote a withdrawn answer.
        kept = (turn for turn in mine if turn.sent_at or turn.state is not TurnState.STOPPED)
        self._turns = {str(turn.step): turn for turn in kept}
        self._allowance.count = max((turn.iteration for turn in mine), default=0)
        self.pause(notes.WAS_CUT_OFF())

    def set_rules(self, rules: Rules) -> None:
        self.rules, self._allowance.portion = rules, rules.limit

    def pause(self, reason: Note | None = None) -> None:
        self._hold = reason or self._hold or notes.PAUSED()
        self._review()

    def resume(self) -> None:
        """End a pause. A step that failed goes on halting the run."""
        if self._hold and self._hold.code != notes.WAS_CUT_OFF.code:
            self._hold = None
            self._review()

    def stop(self) -> None:
        if self._state != "done":
            self._state, self.reason = "stopped", None

    def carry_on(self) -> list[Turn]:
        if (unsent := self._unsent()) and not self._opening:
            self._allowance.grant(len(unsent))
        self._hold, self._due = None, 0
        if not (unusable := self._unusable()):
            self._review()
        return unusable

    def waits_for(self, turn: Turn) -> bool:
        return self._state != "stopped" and turn.id in (each.id for each in self._unusable())

    def halt(self, reason: Note | None) -> None:
        self._review()

    def chat_switched(self, window: int, reason: Note) -> None:
        if window in self.order.recipe.windows:
            self.pause(reason)

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        if self.owns(turn) and turn.step in [ask.label for ask in self._stage]:
            self._turns[str(turn.step)] = turn
            if replaces:
                self._review()

    def turn_ended(self, turn: Turn, now: float) -> None:
        if self._is_latest(turn):
            self._turns[str(turn.step)], stage = turn, self._stage
            self._review()
            if self._stage is not stage:
                self._due = now + self.rules.debounce_s

    def turn_withdrawn(self, turn: Turn, called_off: Sequence[Turn]) -> None:
        if self._is_latest(turn) and self._state != "stopped":
            for each in filter(self._is_latest, called_off):
                del self._turns[str(each.step)]
            self._turns[str(turn.step)] = turn
            self._state, self.result = "running", None
            self._rewind()
            self._review()

    def _rewind(self) -> None:
        self._course = Course(self.order)
        self._stages = self._course.stages()
        self._stage: tuple[Ask, ...] = next(self._stages)
        self._opening = True  # the first stage carries no model's text, so it is no forward
        self._answered: list[tuple[str, str]] = []  # pairs of a step's id and its turn's

    def _send(self, ask: Ask) -> Send:
        order, window, quoted = self.order, ask.step.window, ask.placeholders
        options = ask.step.options.over(order.extras.options)
        given = order.extras.model_copy(update={"text": order.text, "options": options})
        prompt = given.with_text(self._course.prompt(ask))
        if any(turn.window == window for turn in self._turns.values()):  # it has the files
            prompt = prompt.model_copy(update={"attachments": ()})
        return Send(
            window=window,
            prompt=prompt,
            source=Source.SYSTEM if self._opening else Source.RELAY,
            iteration=0 if self._opening else self._allowance.spend(),
            auto_relay=not self._opening,
            step=ask.label,
            own_words=given.without_context if self._opening else "",
            based_on=tuple(turn_id for step, turn_id in self._answered if step in quoted),
        )

    def _is_latest(self, turn: Turn) -> bool:
        known = self._turns.get(str(turn.step))
        return known is not None and known.id == turn.id

    def _unsent(self) -> list[Ask]:
        return [ask for ask in self._stage if ask.label not in self._turns]

    def _unusable(self) -> list[Turn]:
        turns = (self._turns[ask.label] for ask in self._stage if ask.label in self._turns)
        return [turn for turn in turns if turn.state.ended and not turn.usable]

    def _review(self) -> None:
        """Move past every stage that is answered."""
        if self._state in ("done", "stopped"):
            return
        while all((turn := self._turns.get(ask.label)) and turn.usable for ask in self._stage):
            for ask in self._stage:
                self._course.answered(ask, self._turns[ask.label].answer.text)
                self._answered.append((ask.step.id, self._turns[ask.label].id))
            if not (stage := next(self._stages, None)):
                self._state, self.reason, self.result = "done", None, self._course.result()
                return
            self._stage, self._opening = stage, False
        self.reason = self._hold or self._obstacle()
        self._state = "halted" if self.reason else "running"

    def _obstacle(self) -> Note | None:
        for turn in self._unusable():
            if turn.state is TurnState.STOPPED:
                return relay_notes.STOPPED_IN_TAB(window=turn.window)
            return turn.error or errors.NO_TEXT(step=str(turn.step))
        unsent = self._unsent()
        if unsent and not self._opening and not self._allowance.covers(len(unsent)):
            return notes.LIMIT_REACHED(limit=self._allowance.limit)
        return None
