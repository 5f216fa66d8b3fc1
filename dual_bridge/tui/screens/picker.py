"""Choosing one of a list, by typing a part of it."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from dual_bridge.i18n import _
from dual_bridge.tui.look import look_of
from dual_bridge.tui.screens.dialog import Dialog, Field
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.words import one_line

# For a screen with one OptionList that is steered while a field has the focus.
LIST_KEYS: list[BindingType] = [
    Binding("up", "move('cursor_up')", priority=True),
    Binding("down", "move('cursor_down')", priority=True),
    Binding("pageup", "move('page_up')", priority=True),
    Binding("pagedown", "move('page_down')", priority=True),
]


class Rows(OptionList, can_focus=False):
    def __init__(self) -> None:
        super().__init__(markup=False, compact=True)

    def move(self, action: str) -> None:
        if self.option_count:
            getattr(self, f"action_{action}")()

    def fill(self, rows: Sequence[Text], highlighted: int | None = 0) -> None:
        self.set_options(rows)
        self.highlighted = highlighted if rows else None


class Choice(NamedTuple):
    id: str
    label: str
    detail: str = ""


class Picker(Dialog[str]):
    """With `free`, what is typed can be chosen too."""

    BINDINGS: ClassVar[list[BindingType]] = LIST_KEYS

    def __init__(
        self, title: str, choices: Sequence[Choice], *, start: str | None = None, free: bool = False
    ) -> None:
        super().__init__(title)
        self._choices, self._start, self._free = choices, start, free
        self._shown: list[Choice] = []
        self._field, self._rows = Field(placeholder=_("Type to search")), Rows()
        self._query: str | None = None

    def body(self) -> ComposeResult:
        yield self._field
        yield self._rows

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", _("move")), Hint("Enter", _("choose"), "choose")]

    def on_mount(self) -> None:
        self._filter()

    def on_input_changed(self) -> None:
        self._filter()

    def _filter(self) -> None:
        query = self._field.value.strip()
        if query == self._query:
            return
        self._query, words = query, query.casefold().split()
        self._shown = [
            choice
            for choice in self._choices
            if all(word in " ".join(choice).casefold() for word in words)
        ]
        self._shown.sort(
            key=lambda choice: not choice.label.casefold().startswith(query.casefold())
        )
        if self._free and query and all(choice.id != query for choice in self._shown):
            self._shown.append(Choice(query, query, _("as typed")))
        quiet, ids = look_of(self.app).quiet, [choice.id for choice in self._shown]
        rows = [
            Text.assemble(one_line(label), (f"  {one_line(detail)}", quiet))
            for _id, label, detail in self._shown
        ]
        self._rows.fill(rows, ids.index(self._start) if self._start in ids and not query else 0)
        self.remark.say("quiet", "" if rows or self._free else _("Nothing matches."))

    def action_move(self, action: str) -> None:
        self._rows.move(action)

    def action_choose(self) -> None:
        self._filter()
        if self._rows.highlighted is not None:
            self.close(self._shown[self._rows.highlighted].id)

    def on_input_submitted(self) -> None:
        self.action_choose()

    def on_option_list_option_selected(self) -> None:
        self.action_choose()
