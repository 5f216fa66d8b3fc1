"""The rules of one run of a recipe: a stage is sent once the one before it is answered."""

from collections.abc import Sequence

from dual_bridge.core.council import CouncilPolicy
from dual_bridge.core.recipe_course import Ask, Course, Order
from dual_bridge.core.rules import Rules
from dual_bridge.core.stage_policy import StagePolicy, why_unusable
from dual_bridge.core.turn import Send, Turn


def policy_for(order: Order, rules: Rules, run_id: str | None = None) -> StagePolicy:
    return (CouncilPolicy if order.recipe.council else RecipePolicy)(order, rules, run_id)


class RecipePolicy(StagePolicy):
    def __init__(self, order: Order, rules: Rules, run_id: str | None = None) -> None:
        super().__init__(order, rules, run_id)
        self._rewind()

    def take(self) -> list[Send]:
        return [self._ask(ask) for ask in self._stage if ask.label in self._unsent()]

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
        self._enter(next(self._stages), opening=True)
        self._answered: list[tuple[str, str]] = []  # pairs of a step's id and its turn's

    def _enter(self, stage: tuple[Ask, ...], *, opening: bool) -> None:
        self._stage, self._labels, self._opening = stage, [ask.label for ask in stage], opening

    def _ask(self, ask: Ask) -> Send:
        quoted = ask.placeholders
        based_on = [turn_id for step, turn_id in self._answered if step in quoted]
        text = self._course.prompt(ask)
        return self._send(ask.label, ask.step.window, text, based_on, ask.step.options)

    def _review(self) -> None:
        if self._state in ("done", "stopped"):
            return
        while all((turn := self._turns.get(label)) and turn.usable for label in self._labels):
            for ask in self._stage:
                self._course.answered(ask, self._turns[ask.label].answer.text)
                self._answered.append((ask.step.id, self._turns[ask.label].id))
            if not (stage := next(self._stages, None)):
                self._state, self.reason, self.result = "done", None, self._course.result()
                return
            self._enter(stage, opening=False)
        self._wait(next(map(why_unusable, self._unusable()), None))
