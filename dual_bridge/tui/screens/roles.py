"""Giving the windows their roles in a relay: picked, or typed."""

from collections.abc import Mapping
from typing import Any

from textual.app import App

from dual_bridge import engine
from dual_bridge.engine import Command
from dual_bridge.i18n import N_, _
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session
from dual_bridge.tui.words import ROLES, role_name

_PAIRS = {
    "writer critic": N_("Writer and critic"),
    "proponent opponent": N_("For and against"),
}
_NONE = " "  # no typed role is blank


def pick_roles(app: App[Any], session: Session, roles: Mapping[int, str]) -> None:
    """After one window's role, the list comes back for the next."""
    names = {n: f"{n} {session.title_of(site)}" for n, site in session.sites.items()}

    def chosen(id: str | None) -> None:
        if id and id.isdecimal():
            app.call_later(pick_one, int(id))
        elif id:
            session.send(Command(engine.Session.set_relay, roles=dict(enumerate(id.split(), 1))))

    def pick_one(window: int) -> None:
        def picked(role: str | None) -> None:
            changed = {**roles, window: role} if role else roles
            changed = {number: each for number, each in changed.items() if each != _NONE}
            session.send(Command(engine.Session.set_relay, roles=changed))
            app.call_later(pick_roles, app, session, changed)

        presets = [Choice(name, _(name), _(words)) for name, words in ROLES.items()]
        title = _("The role of {chat}: pick one, or type your own").format(chat=names[window])
        choices = [*presets, Choice(_NONE, _("No role"))]
        app.push_screen(Picker(title, choices, start=roles.get(window), free=True), picked)

    choices = [
        *(Choice(str(n), name, role_name(roles.get(n, _("no role")))) for n, name in names.items()),
        *(Choice(pair, _(label), f"{names[1]}, {names[2]}") for pair, label in _PAIRS.items()),
        Choice(_NONE, _("No roles")),
    ]
    start = next((str(number) for number in names if number not in roles), None)
    app.push_screen(Picker(_("Roles in the relay"), choices, start=start), chosen)
