"""The settings that people change most. All others are in config.toml."""

from functools import partial

from dual_bridge.config.endpoints import endpoint_names
from dual_bridge.i18n import _
from dual_bridge.tui.screens.chats import pick_chat
from dual_bridge.tui.screens.endpoint import EndpointScreen
from dual_bridge.tui.screens.menu import Item, Menu
from dual_bridge.tui.screens.picker import Choice, Picker
from dual_bridge.tui.session import Session


class SettingsScreen(Menu):
    def __init__(self, session: Session) -> None:
        super().__init__(_("Settings"), session)

    def show(self) -> None:
        super().show()
        self.reword(_("Settings"))

    def items(self) -> list[Item]:
        settings = self.session.config.settings
        relay = settings.relay
        languages = {"auto": _("as the system"), "en": "English", "ru": "Русский"}
        return [
            *(self._window(number, name) for number, name in enumerate(settings.windows, 1)),
            Item(_("API keys and models"), "…", self._pick_endpoint),
            self.switch(_("Answers may pass between providers"), "relay.consent"),
            self.typed(_("Delay before a forward, ms"), "relay.debounce_ms", relay.debounce_ms),
            self.typed(
                _("Limit of forwards in a relay"), "relay.max_iterations", relay.max_iterations
            ),
            self.typed(_("Phrase that ends a relay"), "relay.stop_phrase", relay.stop_phrase),
            self.switch(_("End a relay that repeats itself"), "relay.stop_on_repeat"),
            self.typed(
                _("Days to keep history (0: forever)"),
                "history.keep_days",
                settings.history.keep_days,
                _("Older conversations are deleted at the next start."),
            ),
            self.cycle(_("Theme"), "ui.theme", {"dark": _("dark"), "light": _("light")}),
            self.cycle(_("Language"), "ui.language", languages),
            self.switch(_("Bell after a long answer or a relay"), "ui.bell"),
        ]

    def _window(self, number: int, name: str) -> Item:
        session = self.session

        def changed() -> None:
            self.show()
            chosen = session.config.settings.windows[number - 1]
            if session.is_api(chosen):
                self._open_endpoint(chosen)

        method = _("api") if session.is_api(name) else _("browser")
        return Item(
            _("Window {number}").format(number=number),
            f"{session.title_of(name)} · {method}",
            partial(pick_chat, self.app, session, number, changed),
        )

    def _pick_endpoint(self) -> None:
        names = endpoint_names(self.session.config.settings)
        choices = [Choice(name, self.session.title_of(name), name) for name in names]
        self.app.push_screen(Picker(_("Which endpoint?"), choices), self._open_endpoint)

    def _open_endpoint(self, name: str | None) -> None:
        if name:
            self.app.push_screen(EndpointScreen(name, self.session))
