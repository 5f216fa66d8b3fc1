"""The whole discussion in one column: each answer once, under its speaker's name."""

from collections.abc import Mapping

from textual.widget import Widget

from dual_bridge.i18n import _
from dual_bridge.store.history import History
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.transcript.timeline import TimelineTurns
from dual_bridge.tui.widgets.stored import StoredPanel


class Timeline(StoredPanel):
    """It stands in for `columns`, the widget that holds `panels`, and starts hidden."""

    def __init__(
        self,
        panels: Mapping[int, StoredPanel],
        columns: Widget,
        captions: Captions,
        history: History,
    ) -> None:
        super().__init__(0, "", captions, history)
        self.turns = TimelineTurns(self.transcript, captions)
        self._panels, self._columns = panels, columns
        self.display = False

    def toggle(self) -> None:
        """Swap with the columns. A reader keeps the selected message, and a writer the input."""
        panels = list(self._panels.values())
        reading = next((p for p in (self, *panels) if p.transcript is self.screen.focused), None)
        selected = reading and reading.transcript.selected
        self.display, self._columns.display = not self.display, self.display
        if reading:
            panel = self if self.display else self._panel_of_message() or panels[0]
            if not panel.display:
                panel.action_maximise()
            self.screen.set_focus(panel.transcript)
            if selected:
                panel.transcript.select_key(selected.key)

    def names(self) -> list[str]:
        return [_("Timeline"), ", ".join(map(self.captions.window_name, self._panels))]

    def marks(self) -> list[str]:
        return []

    def remarks(self) -> list[tuple[Tone, str]]:
        return [
            (tone, text if tone == "accent" else f"{self.captions.window_name(number)}: {text}")
            for number, panel in self._panels.items()
            for tone, text in panel.remarks()
        ]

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

    def action_maximise(self) -> None:
        self.toggle()
