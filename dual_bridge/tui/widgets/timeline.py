"""The whole discussion in one column: each answer once, under its speaker's name."""

from dual_bridge.i18n import _
from dual_bridge.tui.transcript.message import Tone
from dual_bridge.tui.transcript.timeline import TimelineTurns
from dual_bridge.tui.widgets.wide import WidePanel


class Timeline(WidePanel):
    TURNS = TimelineTurns

    def toggle(self) -> None:
        """Swap with the columns. A reader keeps the selected message, and a writer the input."""
        panels = list(self._panels.values())
        reading = next((p for p in (self, *panels) if p.transcript is self.screen.focused), None)
        selected = reading and reading.transcript.selected
        self.display, self._columns.display = not self.display, self.display
        if reading:
            panel = self if self.display else self._panel_of_message() or panels[0]
            self._focus(panel)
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

    def action_maximise(self) -> None:
        self.toggle()
