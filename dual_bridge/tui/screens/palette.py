"""The command palette: every action of the main screen and its panels, by name."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from dual_bridge.i18n import _
from dual_bridge.tui.actions import in_scope
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session

_KEYS_ONLY = {"palette", "page_up", "page_down", "write", "send", "search_older", "search_newer"}


def open_palette(
    app: App[Any], session: Session, perform: Callable[[str, int | None], None]
) -> None:
    keys = session.keys
    choices = [
        Choice(action.id, _(action.label), keys.label(action.id))
        for action in in_scope("answers", "main", "input", "app")
        if action.id not in _KEYS_ONLY
    ]
    choices += [
        Choice(
            f"{action.id} {number}",
            _("Window {number}: {action}").format(number=number, action=_(action.label)),
            keys.label(action.id),
        )
        for action in in_scope("message")
        if action.id not in _KEYS_ONLY
        for number in session.sites
    ]
    pick_command(app, choices, perform)


def pick_command(
    app: App[Any], choices: list[Choice], perform: Callable[[str, int | None], None]
) -> None:
    """A choice's id is an action's, and after a space the window that it is for."""

    def chosen(id: str | None) -> None:
        if id:
            action, _space, window = id.partition(" ")
            app.call_later(perform, action, int(window) if window else None)

    app.push_screen(Picker(_("Commands"), choices), chosen)
