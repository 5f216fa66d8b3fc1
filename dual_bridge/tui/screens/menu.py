"""A list of settings, each changed with Enter and saved at once."""

from collections.abc import Callable
from functools import reduce
from typing import Any, ClassVar, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from dual_bridge import engine
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.look import look_of
from dual_bridge.tui.screens.dialog import Ask, Dialog, Field
from dual_bridge.tui.screens.picker import LIST_KEYS, Rows
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.words import one_line


class Item(NamedTuple):
    label: str
    value: str
    change: Callable[[], object]


class Menu(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*LIST_KEYS, Binding("enter,space", "move('select')")]

    def __init__(self, title: str, session: Session) -> None:
        super().__init__(title)
        self.session = session
        self._rows = Rows()
        self._items: list[Item] = []

    def items(self) -> list[Item]:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield self._rows

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", _("move")), Hint("Enter", _("change"), "move('select')")]

    def on_mount(self) -> None:
        self.show()

    def on_screen_resume(self) -> None:
        self.show()

    def show(self) -> None:
        self._items = self.items()
        width = max(cell_len(item.label) for item in self._items) + 2
        accent = look_of(self.app).accent
        rows = [
            Text.assemble(label, " " * (width - cell_len(label)), (one_line(value), accent))
            for label, value, _change in self._items
        ]
        self._rows.fill(rows, self._rows.highlighted or 0)

    def action_move(self, action: str) -> None:
        self._rows.move(action)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._items[event.option_index].change()

    async def save(self, key: str, value: bool | int | str) -> None:
        await self.session.ask(Command(engine.Session.change_settings, {key: value}))
        self.show()

    def setting(self, key: str) -> Any:
        return reduce(getattr, key.split("."), self.session.config.settings)

    def cycle(self, label: str, key: str, names: dict[Any, str]) -> Item:
        values = list(names)
        following = values[(values.index(self.setting(key)) + 1) % len(values)]
        return Item(
            label, names[self.setting(key)], lambda: self.attempt(lambda: self.save(key, following))
        )

    def switch(self, label: str, key: str) -> Item:
        return self.cycle(label, key, {False: _("no"), True: _("yes")})

    def typed(self, label: str, key: str, value: int | str, words: str = "") -> Item:
        async def take(text: str) -> None:
            text = text.strip()
            if text == str(value):  # a default that was only looked at stays a default
                return
            if isinstance(value, int) and not (text.isdecimal() and len(text) < 20):
                raise BridgeError(errors.NOT_A_NUMBER(setting=label, value=text))
            await self.save(key, int(text) if isinstance(value, int) else text)

        return Item(
            label,
            str(value) or "—",
            lambda: self.app.push_screen(Ask(label, words, Field(str(value)), take)),
        )
