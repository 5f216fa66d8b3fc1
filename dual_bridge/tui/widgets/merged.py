"""A merged answer, across the full width below the columns."""

from dual_bridge.core.turn import Turn
from dual_bridge.i18n import _
from dual_bridge.tui.transcript.message import Content
from dual_bridge.tui.transcript.turns import Turns
from dual_bridge.tui.widgets.wide import WidePanel

_LOWEST_SHARED = 32  # rows of a terminal in which the columns stay in view too


class _Answers(Turns):
    def _contents(self, turn: Turn) -> dict[str, Content | None]:
        return self._captions.in_timeline(turn, [turn]) | {f"{turn.id}:prompt": None}


class Merged(WidePanel):
    TURNS = _Answers
    turn_id: str | None = None

    def open(self, turn: Turn) -> None:
        self.clear()
        self._take(turn.id)
        self.show_turn(turn)
        self.fit()
        if any(panel.transcript is self.screen.focused for panel in self._panels.values()):
            self.screen.set_focus(self.transcript)

    def fit(self) -> None:
        """Share a tall terminal with the columns, and leave them what a finished answer spares."""
        shared = self._columns.display = self.screen.size.height >= _LOWEST_SHARED
        self.styles.max_height = None
        if shared and not self.turns.live:
            self.call_after_refresh(self._shrink)

    def _shrink(self) -> None:
        needed = self.transcript.virtual_size.height
        if self._columns.display and needed < self.transcript.size.height:
            self.styles.max_height = needed + self.gutter.height

    def finish(self) -> None:
        if self.transcript.following:
            self.transcript.show_answer_start()
        self.fit()

    def close(self) -> None:
        if self.display:
            panel = self._panel_of_message() if self.transcript is self.screen.focused else None
            self._columns.display = True
            if panel:
                self._focus(panel)
            self._take(None)
            self.clear()

    def _take(self, turn_id: str | None) -> None:
        """Its column folds the answer meanwhile, so that it is on screen once."""
        self.turn_id, self.display = turn_id, bool(turn_id)
        for panel in self._panels.values():
            panel.captions.shown_below = turn_id
            panel.turns.reword()

    def names(self) -> list[str]:
        return [_("Merged answer")]

    def marks(self) -> list[str]:
        return [self.keys.hint("timeline", _("back to the columns"))]

    def action_maximise(self) -> None:
        self._columns.display, self.styles.max_height = not self._columns.display, None
