"""A recipe: steps that name their window, what runs side by side, what repeats, and the result."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt

from dual_bridge.core.limits import MAX_WINDOWS, RELAY_HARD_CAP
from dual_bridge.core.model import Frozen
from dual_bridge.core.prompt import Options

FORMAT = 1

# Any other pair of braces is plain text, so that a prompt can hold JSON or code.
PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)(?:\.([\w-]+))?\s*\}\}")


def _as_text(value: object) -> object:
    return str(value) if type(value) in (int, float) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("blank")
    return text.strip()


Name = Annotated[str, Field(pattern=r"^[^\W\d][\w-]*$", max_length=40), BeforeValidator(_lower)]
Template = Annotated[str, AfterValidator(_not_blank)]


class Variable(Frozen):
    default: Annotated[str | None, BeforeValidator(_as_text)] = None  # None: it must be given
    description: str = ""


class Step(Frozen):
    id: Name
    window: StrictInt = Field(ge=1, le=MAX_WINDOWS)
    prompt: Template
    first_prompt: Template | None = None  # in place of `prompt`, in round 1
    alongside: StrictBool = False  # at the same time as the step before
    model: str | None = None
    effort: str | None = None
    search: StrictBool | None = None
    temporary: StrictBool | None = None

    @property
    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in Options.model_fields})


class Repeat(Frozen):
    steps: tuple[Name, ...] = Field(min_length=1)
    rounds: Annotated[StrictInt, Field(ge=1, le=RELAY_HARD_CAP)] | Name  # or a variable
    until_approved: Name | None = None


class Council(Frozen):
    """What every member is asked to do in each stage. These are plain text, not templates."""

    answer: Template
    rank: Template
    write: Template


class Recipe(Frozen):
    """It has either `steps` or a `council`."""

    version: Literal[1] = 1
    description: str = ""
    variables: dict[Name, Variable] = Field(default_factory=dict)
    steps: tuple[Step, ...] = Field(default=(), max_length=RELAY_HARD_CAP)
    council: Council | None = None
    repeat: Repeat | None = None
    result: Template | None = None  # by default, the last step's answer

    @property
    def windows(self) -> tuple[int, ...]:
        return tuple(sorted({step.window for step in self.steps}))

    def repeats(self, step: Step) -> bool:
        return self.repeat is not None and step.id in self.repeat.steps

    def stages(self) -> Iterator[tuple[Step, ...]]:
        """The steps, in groups that run side by side."""
        stage: list[Step] = []
        for step in self.steps:
            if stage and not step.alongside:
                yield tuple(stage)
                stage = []
            stage.append(step)
        yield tuple(stage)
