"""A panel with a running chat behind it."""

from dual_bridge import engine
from dual_bridge.core.prompt import Options
from dual_bridge.core.status import ChatStatus
from dual_bridge.engine import Command
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.stored import StoredPanel
from dual_bridge.tui.words import one_line, option_words


class LivePanel(StoredPanel):
    def __init__(self, number: int, session: Session) -> None:
        captions = Captions(session.keys, session.title_of, session.sites)
        super().__init__(number, session.sites[number], captions, session.history)
        self._session = session
        self.options = session.presets.options.get(number, Options())  # as the engine's window has

    @property
    def options_in_force(self) -> Options:
        return self.options.over(self._session.config.settings.options.get(self.site, Options()))

    def show_status(self, site: str, status: ChatStatus) -> None:
        if site != self.site:
            self.options = self.options.for_any_site  # as the engine's window does
        super().show_status(site, status)

    def marks(self) -> list[str]:
        state, *rest = super().marks()
        return [state, *map(one_line, option_words(self.options_in_force)), *rest]

    def action_options(self) -> None:
        from dual_bridge.tui.screens.options import OptionsScreen

        self.app.push_screen(OptionsScreen(self, self._session))

    def action_write(self) -> None:
        self.screen.set_focus(self.screen.query_one(Composer))

    def action_show_tab(self) -> None:
        self._session.send(Command(engine.Session.show_tab, self.number))

    def action_reload_tab(self) -> None:
        self._session.send(Command(engine.Session.reload_tab, self.number))
