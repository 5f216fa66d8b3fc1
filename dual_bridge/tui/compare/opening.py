"""Starting a comparison from the bridge: ticking the chats."""

from collections import Counter
from typing import Any, ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from dual_bridge.core.compare import FEWEST_CHATS, Plan
from dual_bridge.core.errors import compare as errors
from dual_bridge.core.limits import MAX_WINDOWS
from dual_bridge.i18n import _
from dual_bridge.tui.compare.screen import Grid
from dual_bridge.tui.look import look_of
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.screens.picker import LIST_KEYS, Rows
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.words import chat_kind, one_line


class ChooseChats(Dialog[tuple[str, ...]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *LIST_KEYS,
        Binding("space", "tick", priority=True),
        Binding("right,plus", "add(1)", priority=True),
        Binding("left,minus", "add(-1)", priority=True),
        Binding("enter", "start", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(_("The chats to compare"))
        self._session = session
        self._names = session.chat_names()
        self._counts = Counter(session.sites.values())
        self._rows = Rows()

    def body(self) -> ComposeResult:
        yield self._rows

    def hints(self) -> list[Hint]:
        return [
            Hint(_("Space"), _("select"), "tick"),
            Hint("←→", _("fewer or more tabs")),
            Hint("Enter", _("compare"), "start"),
        ]

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        look, rows = look_of(self.app), []
        for name in self._names:
            count = self._counts[name]
            kind = chat_kind(name, self._session.config)
            box = f"[{count if count > 1 else 'x' if count else ' '}] "
            title = one_line(self._session.title_of(name))
            rows.append(Text.assemble((box, look.accent), title, (f"  {kind}", look.quiet)))
        self._rows.fill(rows, self._rows.highlighted or 0)

    def action_move(self, action: str) -> None:
        self._rows.move(action)

    def action_add(self, more: int) -> None:
        name = self._names[self._rows.highlighted or 0]
        self._counts[name] = min(MAX_WINDOWS, max(0, self._counts[name] + more))
        self.remark.show()
        self._show()

    def action_tick(self) -> None:
        self.action_add(-self._counts[self._names[self._rows.highlighted or 0]] or 1)

    def on_option_list_option_selected(self, _event: OptionList.OptionSelected) -> None:
        self.action_tick()

    def action_start(self) -> None:
        if FEWEST_CHATS <= self._counts.total() <= MAX_WINDOWS:
            self.close(tuple(self._counts.elements()))
        else:
            self.remark.say("error", errors.HOW_MANY(least=FEWEST_CHATS, most=MAX_WINDOWS).message)


def choose_and_compare(app: App[Any], session: Session) -> None:
    def chosen(sites: tuple[str, ...] | None) -> None:
        if sites:
            options = dict.fromkeys(range(1, len(sites) + 1), session.presets.for_other_chats)
            app.push_screen(Grid(session, Plan(sites, options=options)))

    app.push_screen(ChooseChats(session), chosen)
