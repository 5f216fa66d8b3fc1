"""Choosing a window's model, effort, web search and temporary mode, from what its chat offers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dual_bridge import engine
from dual_bridge.core import choices
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.screens.menu import Item, Menu
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session

if TYPE_CHECKING:
    from dual_bridge.tui.widgets.live import LivePanel

_UNSET = ""


class OptionsScreen(Menu):
    """A choice holds for the window's next prompts; the chat itself is set just before each."""

    def __init__(self, panel: "LivePanel", session: Session) -> None:
        name = panel.captions.window_name(panel.number)
        super().__init__(_("Model and options of {chat}").format(chat=name), session)
        self._panel = panel
        self._offered: choices.Choices | None = None

    def on_mount(self) -> None:
        async def ask() -> None:
            command = Command(engine.Session.choices, self._panel.number)
            await self.session.ask(command)
            self._offered = command.result
            self.remark.show()
            self.show()

        self.remark.say("quiet", _("Asking the chat what it offers…"))
        self.attempt(ask)

    def items(self) -> list[Item]:
        offered, chosen = self._offered or choices.Choices(), self._panel.options_in_force
        return [
            self._list(_("Model"), "model", chosen.model, offered.models),
            self._list(_("Effort"), "effort", chosen.effort, offered.efforts),
            self._switch(_("Web search"), "search", chosen.search, offered.search),
            self._switch(_("Temporary chat"), "temporary", chosen.temporary, offered.temporary),
        ]

    def _unavailable(self, label: str) -> Item:
        return Item(label, _("not offered") if self._offered else "…", lambda: None)

    def _list(
        self, label: str, option: str, chosen: str | None, offered: Sequence[choices.Choice]
    ) -> Item:
        if not (offered or chosen):
            return self._unavailable(label)
        now = next((f" ({each.name})" for each in offered if each.selected), "")
        rows = [
            Choice(each.name, each.name, _("not in your plan") if each.locked else "")
            for each in offered
        ]

        def picked(name: str | None) -> None:
            if any(each.locked and each.name == name for each in offered):
                self.remark.say("error", _("{name} is not in your plan.").format(name=name))
            elif name is not None:
                self._set(option, name or None)

        picker = [Choice(_UNSET, _("unchanged") + now), *rows]
        return Item(
            label,
            chosen or _("unchanged") + now,
            lambda: self.app.push_screen(Picker(label, picker, start=chosen), picked),
        )

    def _switch(self, label: str, option: str, chosen: bool | None, offered: bool) -> Item:
        if not offered and chosen is None:
            return self._unavailable(label)
        # No send takes a chat out of temporary mode, so that has no "no" to offer.
        states = [None, True, False] if option == "search" else [None, True]
        own = getattr(self._panel.options, option)
        following = states[(states.index(own) + 1) % len(states)]
        words = {None: _("unchanged"), True: _("yes"), False: _("no")}[chosen]
        return Item(label, words, lambda: self._set(option, following))

    def _set(self, option: str, value: str | bool | None) -> None:
        # At once, so that an Enter typed right behind it finds the window set.
        panel = self._panel
        panel.options = panel.options.model_copy(update={option: value})
        self.session.send(Command(engine.Session.set_options, panel.number, panel.options))
        panel.relabel()
        self.remark.show()
        self.show()
