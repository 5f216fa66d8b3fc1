"""How a page's control for the model, the effort, search or temporary mode is worked."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from dual_bridge.core.model import Frozen

one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Selectors = Annotated[tuple[str, ...], one_or_many]


class Control(Frozen):
    """A menu, a slider or a switch. Every text but `label` and `levels` is a CSS selector."""

    open: Selectors = Field((), description="Pressed in order, to show the items.")
    item: str = Field(description="One choice of a menu; or the switch, or the slider.")
    more: str | None = Field(None, description="Pressed to show further items.")
    name: str | None = Field(None, description="Inside an item; else its first line names it.")
    selected: str | None = Field(None, description="Marks an item as chosen, besides ARIA's marks.")
    label: re.Pattern[str] | None = Field(
        None, description="A pattern for the name of a switch among items."
    )
    on: str | None = Field(None, description="Shown while a switch is on.")
    off: str | None = Field(None, description="Pressed to turn it off, if not the item.")
    levels: tuple[str, ...] = Field(
        (), description="Names a slider's positions from the left, or a switch's off and on."
    )
    level_attribute: str | None = Field(
        None, description="Makes the item a slider. The first of `open` has the level in this."
    )

    @model_validator(mode="after")
    def _has_its_levels(self) -> Self:
        if self.level_attribute and not (self.open and self.levels):
            raise ValueError("`open` and `levels` beside `level_attribute`")
        if not self.level_attribute and len(self.levels) not in (0, 2):
            raise ValueError('two `levels` for a switch, such as ["off", "thinking"]')
        return self
