"""The course of one run. Given the same answers it asks the same steps, so it can be replayed."""

import difflib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.limits import FEWEST_MEMBERS, MAX_WINDOWS, RELAY_HARD_CAP
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.quoting import approves, fenced, quoted
from dual_bridge.core.recipe import PLACEHOLDER, Recipe, Step
from dual_bridge.core.rules import Rules
from dual_bridge.i18n import N_, _


class Order(Frozen):
    """All that a run starts from. It is stored, and holds the recipe as it was then."""

    name: str
    recipe: Recipe
    text: str
    variables: dict[str, str]
    extras: Prompt = Prompt(text="")  # the files and options that came with the text
    members: tuple[int, ...] = ()  # the windows of a council

    @classmethod
    def of(
        cls, name: str, recipe: Recipe, text: str, given: Mapping[str, str], windows: int = 2
    ) -> "Order":
        """`windows` is how many there are."""
        members = tuple(range(1, windows + 1)) if recipe.council else ()
        if recipe.council and windows < FEWEST_MEMBERS:
            raise UsageError(errors.NEEDS_MEMBERS(recipe=name, most=MAX_WINDOWS))
        values = {key.lower(): value for key, value in given.items()}
        for key in values.keys() - recipe.variables.keys():
            names = ", ".join(recipe.variables) or "-"
            raise UsageError(errors.UNKNOWN_VARIABLE(recipe=name, name=key, names=names))
        for key, variable in recipe.variables.items():
            if key not in values:
                if variable.default is None:
                    raise UsageError(errors.MISSING_VARIABLE(recipe=name, name=key))
                values[key] = variable.default
        if recipe.repeat and isinstance(key_or_count := recipe.repeat.rounds, str):
            value = values[key_or_count].strip()
            if not re.fullmatch("[0-9]{1,3}", value) or not 1 <= int(value) <= RELAY_HARD_CAP:
                raise UsageError(
                    errors.BAD_ROUNDS(name=key_or_count, value=f'"{value}"', limit=RELAY_HARD_CAP)
                )
        return cls(name=name, recipe=recipe, text=text, variables=values, members=members)

    @property
    def windows(self) -> tuple[int, ...]:
        return self.members or self.recipe.windows

    def limit(self, rules: Rules) -> int:
        """Unless the person has set one, a council's covers a ranking and a result from each."""
        return max(rules.limit, 2 * len(self.members) * rules.limit_is_default)

    @property
    def rounds(self) -> int:
        rounds = self.recipe.repeat.rounds if self.recipe.repeat else 1
        return int(self.variables[rounds]) if isinstance(rounds, str) else rounds

    @property
    def fewest_forwards(self) -> int:
        """Every turn after the opening ones counts as a forward."""
        if self.members:
            return len(self.members) + 1
        repeat = self.recipe.repeat
        stages = Course(self, assume_approval=bool(repeat and repeat.until_approved)).stages()
        return sum(len(stage) for stage in list(stages)[1:])


@dataclass(frozen=True)
class Ask:
    step: Step
    round: int | None  # None outside the repeat

    @property
    def label(self) -> str:
        """Unique in its run."""
        return self.step.id if self.round is None else f"{self.step.id} {self.round}"

    @property
    def template(self) -> str:
        return (self.step.first_prompt if self.round == 1 else None) or self.step.prompt

    @property
    def placeholders(self) -> set[str]:
        return {match[1].lower() for match in PLACEHOLDER.finditer(self.template)}


class Course:
    def __init__(self, order: Order, *, assume_approval: bool = False) -> None:
        self._order = order
        self._answers: dict[str, list[str]] = {}
        self._round = 0
        self._assume_approval = assume_approval

    def stages(self) -> Iterator[tuple[Ask, ...]]:
        """Give `answered` every answer of one stage before taking the next."""
        recipe = self._order.recipe
        stages = list(recipe.stages())
        repeated = [stage for stage in stages if recipe.repeats(stage[0])]
        for stage in stages:
            if stage not in repeated:
                yield tuple(Ask(step, None) for step in stage)
            elif stage is repeated[0]:
                yield from self._rounds(repeated)

    def _rounds(self, stages: list[tuple[Step, ...]]) -> Iterator[tuple[Ask, ...]]:
        for number in range(1, self._order.rounds + 1):
            self._round = number
            for stage in stages:
                yield tuple(Ask(step, number) for step in stage)
                if any(step.id == self._reviewer for step in stage) and self._approved:
                    return

    def prompt(self, ask: Ask) -> str:
        return self._fill(ask.template, for_a_model=True)

    def answered(self, ask: Ask, text: str) -> None:
        self._answers.setdefault(ask.step.id, []).append(text)

    def result(self) -> str:
        recipe = self._order.recipe
        if recipe.result is None:
            return self._answers[recipe.steps[-1].id][-1]
        return self._fill(recipe.result, for_a_model=False)

    @property
    def _reviewer(self) -> str | None:
        repeat = self._order.recipe.repeat
        return repeat.until_approved if repeat else None

    @property
    def _approved(self) -> bool:
        return self._assume_approval or approves(self._answers[str(self._reviewer)][-1])

    def _fill(self, template: str, *, for_a_model: bool) -> str:
        """In one pass, so nothing that is put in is ever read as a template."""
        inputs = {"text": self._order.text, **self._order.variables, "round": str(self._round)}
        say: Callable[[str], str] = str if for_a_model else _

        def value(match: re.Match[str]) -> str:
            name, form = match[1].lower(), (match[2] or "").lower()
            if name == "verdict":
                return say(N_("approved") if self._approved else N_("not approved"))
            if name in inputs:
                return quoted(inputs[name]) if form else inputs[name]
            texts = _select(self._answers[name], form, say)
            return "\n\n".join(map(quoted, texts) if for_a_model else texts)

        return PLACEHOLDER.sub(value, template)


def _select(answers: list[str], form: str, say: Callable[[str], str]) -> list[str]:
    if form == "diff":
        first, last = answers[0].splitlines(), answers[-1].splitlines()
        diff = "\n".join(difflib.unified_diff(first, last, "first", "last", lineterm=""))
        return [fenced(diff, "diff") if diff else say(N_("No change."))]
    return {"all": answers, "first": answers[:1]}.get(form, answers[-1:])
