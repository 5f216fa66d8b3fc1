"""The grid's help and palette."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from dual_bridge.i18n import N_, _
from dual_bridge.tui.actions import ACTIONS, in_scope
from dual_bridge.tui.compare.session import GridSession
from dual_bridge.tui.screens.help import Help
from dual_bridge.tui.screens.palette import pick_command
from dual_bridge.tui.screens.panels import PAGING
from dual_bridge.tui.screens.picker import Choice

# The main screen's actions that mean something here too, and those of a panel.
SHARED = ("help", "palette", "new_chat", "attach", "editor", "browser", "reread", "accept")
_OF_CELL = (
    "maximise",
    "copy",
    "copy_code",
    "save",
    "search",
    "options",
    "show_tab",
    "retry",
    "reload_tab",
)
_LABELS = {
    "new_chat": N_("New comparison, in the same tabs"),
    "maximise": N_("Maximise or restore the cell"),
    "copy": N_("Copy the answer, or the selected message"),
    "retry": N_("Send the last prompt again"),
}


def _label(id: str) -> str:
    return _(_LABELS.get(id, ACTIONS[id].label))


class GridHelp(Help):
    def _named(self, *ids: str) -> list[tuple[str, str, str]]:
        return [(self._keys.label(id), _label(id), id) for id in ids]

    def sections(self) -> dict[str, list[tuple[str, str, str]]]:
        return {
            _("In a comparison"): [*self._rows("grid", "app"), *self._named(*SHARED, *PAGING)],
            _("In a cell"): [
                ("Tab ← → 1…9 0", _("Go to another cell"), ""),
                *self._named(*_OF_CELL, "answer_start", "write"),
                *self._rows("transcript"),
            ],
            _("Writing"): [
                ("-1 … -10 …", _("To one chat; anything else goes to all"), ""),
                *self._named("send", "newline"),
            ],
        }


def open_palette(
    app: App[Any], session: GridSession, perform: Callable[[str, int | None], None]
) -> None:
    ids = [*(action.id for action in in_scope("grid")), *SHARED, "stop", "quit"]
    choices = [Choice(id, _label(id), session.keys.label(id)) for id in ids if id != "palette"]
    choices += [
        Choice(f"{id} {number}", f"{number} {session.title_of(site)}: {_label(id)}", key)
        for id, key in zip(_OF_CELL, map(session.keys.label, _OF_CELL), strict=True)
        for number, site in session.sites.items()
    ]
    pick_command(app, choices, perform)
