"""What the policies of recipes share: steps are sent in stages, and a stored run can go on."""

from abc import abstractmethod
from collections.abc import Sequence

from dual_bridge.core.allowance import Allowance
from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.events import RunState, RunStatus
from dual_bridge.core.model import new_id
from dual_bridge.core.notes import recipe as notes
from dual_bridge.core.notes import relay as relay_notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.prompt import Options
from dual_bridge.core.recipe_course import Order
from dual_bridge.core.rules import Rules
from dual_bridge.core.run import Checkpoint, Due, Policy
from dual_bridge.core.turn import Send, Source, Turn, TurnState


class StagePolicy(Policy):
    def __init__(self, order: Order, rules: Rules, run_id: str | None = None) -> None:
        super().__init__(rules, run_id or new_id())
        self.order = order
        self._stored_order = order.model_dump_json()
        self._state: RunState = "running"
        self._turns: dict[str, Turn] = {}  # each step's latest, by label
        self._labels: list[str] = []  # the steps of the current stage
        self._opening = True  # the first stage carries no model's text, so it is no forward
        self._allowance = Allowance(order.limit(rules))
        self._due = 0.0
        self._hold: Note | None = None  # what keeps the next sends back

    @abstractmethod
    def _review(self) -> None:
        """Move past every stage that is answered, and set the state."""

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
            step=", ".join(self._labels),
            result=self.result,
            reason=self.reason,
            run_id=self.run_id,
        )

    def saved(self) -> Checkpoint:
        return Checkpoint(
            name=self.order.name, state=self._state, result=self.result, progress=self._stored_order
        )

    def owns(self, turn: Turn) -> bool:
        return super().owns(turn) and turn.step is not None

    def restore(self, turns: Sequence[Turn]) -> None:
        """Take the stored turns as answers, and wait where they end."""
        mine = [turn for turn in turns if self.owns(turn)]
        # A step that was called off is written anew: its prompt may quote a withdrawn answer.
        kept = (turn for turn in mine if turn.sent_at or turn.state is not TurnState.STOPPED)
        self._turns = {str(turn.step): turn for turn in kept}
        self._allowance.count = max((turn.iteration for turn in mine), default=0)
        self.pause(notes.WAS_CUT_OFF())

    def set_rules(self, rules: Rules) -> None:
        self.rules, self._allowance.portion = rules, self.order.limit(rules)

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
        if window in self.order.windows:
            self.pause(reason)

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        if self.owns(turn) and turn.step in self._labels:
            self._turns[str(turn.step)] = turn
            if replaces:
                self._review()

    def turn_ended(self, turn: Turn, now: float) -> None:
        if self._is_latest(turn):
            self._turns[str(turn.step)], labels = turn, self._labels
            self._review()
            if self._labels != labels:
                self._due = now + self.rules.debounce_s

    def _send(
        self, label: str, window: int, text: str, based_on: Sequence[str], options: Options
    ) -> Send:
        order = self.order
        changes = {"text": order.text, "options": options.over(order.extras.options)}
        given = order.extras.model_copy(update=changes)
        prompt = given.with_text(text)
        if any(turn.window == window for turn in self._turns.values()):  # it has the files
            prompt = prompt.model_copy(update={"attachments": ()})
        return Send(
            window=window,
            prompt=prompt,
            source=Source.SYSTEM if self._opening else Source.RELAY,
            iteration=0 if self._opening else self._allowance.spend(),
            auto_relay=not self._opening,
            step=label,
            own_words=given.without_context if self._opening else "",
            based_on=tuple(based_on),
        )

    def _is_latest(self, turn: Turn) -> bool:
        known = self._turns.get(str(turn.step))
        return known is not None and known.id == turn.id

    def _unsent(self) -> list[str]:
        return [label for label in self._labels if label not in self._turns]

    def _unusable(self) -> list[Turn]:
        turns = (self._turns[label] for label in self._labels if label in self._turns)
        return [turn for turn in turns if turn.state.ended and not turn.usable]

    def _wait(self, obstacle: Note | None) -> None:
        """Stay in this stage: halted, if anything keeps it from going on."""
        unsent = len(self._unsent())
        if unsent and not (obstacle or self._opening or self._allowance.covers(unsent)):
            obstacle = notes.LIMIT_REACHED(limit=self._allowance.limit)
        self.reason = self._hold or obstacle
        self._state = "halted" if self.reason else "running"


def why_unusable(turn: Turn) -> Note:
    if turn.state is TurnState.STOPPED:
        return relay_notes.STOPPED_IN_TAB(window=turn.window)
    return turn.error or errors.NO_TEXT(step=str(turn.step))
