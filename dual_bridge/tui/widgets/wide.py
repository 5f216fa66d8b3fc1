"""A panel across the full width, for messages of any window."""

from collections.abc import Mapping

from textual.widget import Widget

from dual_bridge.i18n import _
from dual_bridge.store.history import History
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.widgets.stored import StoredPanel


class WidePanel(StoredPanel):
    """`columns` is the widget that holds `panels`. It starts hidden."""

    def __init__(
        self,
        panels: Mapping[int, StoredPanel],
        columns: Widget,
        captions: Captions,
        history: History,
    ) -> None:
        super().__init__(0, "", captions, history)
        self._panels, self._columns = panels, columns
        self.display = False

    def _focus(self, panel: StoredPanel) -> None:
        if not panel.display:  # another is maximised
            panel.action_maximise()
        self.screen.set_focus(panel.transcript)

    def _panel_of_message(self) -> StoredPanel | None:
        message = self.transcript.current
        turn = message and message.content.turn
        return self._panels.get(turn.window) if turn else None

    def perform(self, action: str) -> None:
        """What concerns a chat is done by its own panel: the selected message's, or ask which."""
        if hasattr(self, f"action_{action}"):
            super().perform(action)
        elif (panel := self._panel_of_message()) and (message := self.transcript.current):
            panel.perform_on(message.content, action)
        else:
            self._pick_panel(action)

    def _pick_panel(self, action: str) -> None:
        from dual_bridge.tui.screens.picker import Choice, Picker

        def picked(number: str | None) -> None:
            if number:
                self._panels[int(number)].perform(action)

        choices = [Choice(str(n), self.captions.window_name(n)) for n in self._panels]
        if hasattr(next(iter(self._panels.values())), f"action_{action}"):
            self.app.push_screen(Picker(_("For which chat?"), choices), picked)

    def action_write(self) -> None:
        next(iter(self._panels.values())).perform("write")
