"""Giving a window another site, or an API endpoint."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from dual_bridge import engine
from dual_bridge.core.phrase import Problem
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.words import chat_kind


def pick_chat(
    app: App[Any], session: Session, number: int, changed: Callable[[], object] = lambda: None
) -> None:
    def assign(name: str | None) -> None:
        def answered(problem: Problem | None) -> None:
            if problem:
                app.post_message(Say.problem(problem))
            else:
                changed()

        if name and name != session.sites[number]:
            windows = list({**session.sites, number: name}.values())
            session.send(Command(engine.Session.change_settings, {"windows": windows}), answered)

    choices = [
        Choice(name, session.title_of(name), chat_kind(name, session.config))
        for name in session.chat_names()
    ]
    title = _("The chat of window {number}").format(number=number)
    app.push_screen(Picker(title, choices, start=session.sites[number]), assign)
