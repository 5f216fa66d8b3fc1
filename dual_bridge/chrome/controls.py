"""A page's control for one option: what it offers, and setting it."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import TypeAdapter, ValidationError

from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.page import PageText
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.choices import Choice, words_of
from dual_bridge.core.model import Frozen
from dual_bridge.sites.control import Control

_CALL_S = 20  # a control can come 10 s late, and each of its steps is waited for


class _Item(Frozen):
    name: PageText
    selected: bool
    locked: bool


class _Reading(Frozen):
    index: int
    caption: PageText  # of the button that opens it
    on: tuple[PageText, ...]
    items: tuple[_Item, ...]


_READING = TypeAdapter[_Reading | None](_Reading | None)


@dataclass(frozen=True)
class ShownControl:
    """A control as it stood when it was read. Reading opens its menu, and changes nothing."""

    _tab: Tab
    control: Control
    _reading: _Reading

    @classmethod
    async def find(
        cls, tab: Tab, controls: tuple[Control, ...], *, patient: bool = True
    ) -> Self | None:
        """`patient` waits for a control that a page which has just loaded may yet draw."""
        if not controls:
            return None
        described = [each.model_dump(mode="json") for each in controls]
        value = await tab.script.call("readControl", described, patient, timeout=_CALL_S)
        try:
            reading = _READING.validate_python(value)
        except ValidationError:
            raise CdpError("readControl returned no valid reading") from None
        if not reading or not (reading.items or reading.on):
            return None
        return cls(tab, controls[reading.index], reading)

    @property
    def choices(self) -> tuple[Choice, ...]:
        if self._has_two_levels:
            off, on = self.control.levels
            return Choice(name=off, selected=not self.is_on), Choice(name=on, selected=self.is_on)
        items = [each for each in self._reading.items if each.name]
        # A menu that marks no item shows the current one on its button.
        marked = next((each for each in items if each.selected), None) or self._in_caption(items)
        named = {each.name: each for each in reversed(items)}  # a submenu may repeat one
        return tuple(
            Choice(name=name, locked=named[name].locked, selected=name == (marked and marked.name))
            for name in dict.fromkeys(each.name for each in items)
        )

    @property
    def is_on(self) -> bool:
        if self.control.on:
            return any(map(self._has_label, self._reading.on))
        return self._switch is not None and self._reading.items[self._switch].selected

    @property
    def can_switch(self) -> bool:
        at = self._switch
        return self.is_on or (at is not None and not self._reading.items[at].locked)

    async def choose(self, name: str) -> bool:
        """False if the site answered with a dialog, as it does for a choice that is locked."""
        if self._has_two_levels:
            return await self.flip()
        return await self._use([each.name for each in self._reading.items].index(name))

    async def flip(self) -> bool:
        at = self._switch
        return await self._use(-1 if at is None or (self.is_on and self.control.on) else at)

    @property
    def _has_two_levels(self) -> bool:
        return bool(self.control.levels and not self.control.level_attribute)

    @property
    def _switch(self) -> int | None:
        found = [at for at, each in enumerate(self._reading.items) if self._has_label(each.name)]
        return found[0] if len(found) == 1 else None

    def _has_label(self, name: str) -> bool:
        label = self.control.label
        return not label or bool(re.fullmatch(label.pattern, name, re.IGNORECASE))

    def _in_caption(self, items: list[_Item]) -> _Item | None:
        if self.control.level_attribute:
            return None
        caption = set(words_of(self._reading.caption))
        fitting = [each for each in items if set(words_of(each.name)) <= caption]
        return max(fitting, key=lambda each: len(each.name), default=None)

    async def _use(self, index: int) -> bool:
        name = self._reading.items[index].name if index >= 0 else ""
        control = self.control.model_dump(mode="json")
        done = await self._tab.script.call("useControl", control, index, name, timeout=_CALL_S)
        return bool(done == "pressed")
