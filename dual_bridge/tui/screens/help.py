"""Every key, as this run has it."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from dual_bridge.i18n import _
from dual_bridge.tui.actions import Scope, in_scope
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.look import look_of
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.widgets.bars import Hint


class Help(Dialog[None]):
    def __init__(self, keys: Keymap) -> None:
        super().__init__(_("Help"), large=True)
        self._keys = keys

    def _rows(self, *scopes: Scope) -> list[tuple[str, str, str]]:
        return [(self._keys.label(a.id, typing=False), _(a.label), a.id) for a in in_scope(*scopes)]

    def sections(self) -> dict[str, list[tuple[str, str, str]]]:
        label = self._keys.label
        return {
            _("Writing"): [
                ("-1 …, -2 …", _("To one window; anything else goes to both"), ""),
                ("\\-1 …", _("To both, starting with -1"), ""),
                *self._rows("input"),
                ("↑ ↓", _("What you sent before"), ""),
                ("Tab", _("Go to a panel, and on to the next"), ""),
            ],
            _("Anywhere"): [
                *self._rows("app"),
                ("Esc", _("Close a dialog; with none open, Stop"), ""),
                ("Ctrl+C", _("Copy the selection; with none, Stop"), ""),
                *self._rows("main"),
            ],
            _("The answers"): [
                (
                    " ".join(dict.fromkeys((label(a.id, typing=False), label(a.id)))),
                    _(a.label),
                    a.id,
                )
                for a in in_scope("answers")
            ],
            _("In a panel"): self._rows("transcript", "message"),
            _("In the history"): self._rows("history"),
            _("In a comparison"): self._rows("grid"),
        }

    def body(self) -> ComposeResult:
        look = look_of(self.app)
        with VerticalScroll():
            for title, rows in self.sections().items():
                table = Table.grid(padding=(0, 1), expand=True)
                table.add_column(width=11, style=look.accent)
                table.add_column(ratio=1)
                table.add_column(style=look.quiet, justify="right")
                for row in rows:
                    table.add_row(*map(Text, row))
                yield Static(Text(title), classes="section")
                yield Static(table)
            remap = _('To change a key, give its name under [keys] in config.toml: stop = "f12".')
            yield Static(Text(remap, look.quiet), classes="words")

    def hints(self) -> list[Hint]:
        return [Hint("↑↓", _("scroll"))]
