"""A panel with a running chat behind it."""

from dual_bridge.core import commands
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.stored import StoredPanel


class LivePanel(StoredPanel):
    def __init__(self, number: int, session: Session) -> None:
        captions = Captions(session.keys, session.title_of, session.sites)
        super().__init__(number, session.sites[number], captions, session.history)
        self._session = session

    def action_write(self) -> None:
        self.screen.set_focus(self.screen.query_one(Composer))

    def action_show_tab(self) -> None:
        self._session.send(commands.ShowTab(window=self.number))

    def action_reload_tab(self) -> None:
        self._session.send(commands.ReloadTab(window=self.number))
