"""What the main screen and the grid share: panels, an input, and a line for what is said."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding, BindingType
from textual.screen import Screen

from dual_bridge import engine
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Turn
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.actions import ACTIONS
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.live import LivePanel
from dual_bridge.tui.widgets.remark import Remark
from dual_bridge.tui.widgets.stored import StoredPanel

P = TypeVar("P", bound=LivePanel)

PAGING = ("page_up", "page_down")


class PanelScreen(Screen[None], Generic[P]):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.stop", priority=True),
        Binding("tab", "next_panel", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]

    def __init__(self, session: Session, panels: dict[int, P], composer: Composer) -> None:
        super().__init__()
        self._session, self.panels, self.composer = session, panels, composer
        self.notice = Remark("notice")

    def owners(self) -> tuple[object, ...]:
        """Who is asked for an action before the panel is."""
        return self, self.composer

    def cut_turns(self) -> list[Turn]:
        """Those that reading again, or accepting, is meant for now."""
        raise NotImplementedError

    @property
    def focused_panel(self) -> P | None:
        return next((p for p in self.panels.values() if p.transcript is self.focused), None)

    def shown(self) -> Sequence[StoredPanel]:
        return list(self.panels.values())

    @property
    def reading(self) -> StoredPanel | None:
        """The panel that has the focus, be it a window's or not."""
        return next((p for p in self.shown() if p.transcript is self.focused), None)

    def in_view(self) -> Sequence[StoredPanel]:
        return [self.reading] if self.reading else self.shown()

    def action_perform(self, id: str, window: int | None = None) -> None:
        panel = self.panels[window] if window else self.reading
        if id not in PAGING:
            self.notice.show()
        if panel and id in ACTIONS and ACTIONS[id].scope == "message":
            panel.perform(id)
            return
        for owner in (*self.owners(), panel and panel.transcript):
            if action := getattr(owner, f"action_{id}", None):
                action()
                return
        self.app.call_later(self.app.run_action, id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """After an `@`, Tab is the input's."""
        return action != "next_panel" or not self.composer.completing

    def action_next_panel(self) -> None:
        self.focus_next()

    def action_answer_start(self) -> None:
        for panel in self.in_view():
            panel.transcript.show_answer_start()

    def action_page_up(self) -> None:
        for panel in self.in_view():
            panel.transcript.turn_page(-1)

    def action_page_down(self) -> None:
        for panel in self.in_view():
            panel.transcript.turn_page(1)

    def action_reread(self) -> None:
        self._repair(engine.Session.reread)

    def action_accept(self) -> None:
        self._repair(engine.Session.accept)

    def _repair(self, repair: Callable[[engine.Session, str], object]) -> None:
        cut = self.cut_turns()
        for turn in cut:
            self._session.send(Command(repair, turn.id))
        if not cut:
            self.notice.say("quiet", _("No answer here is incomplete."))

    def action_browser(self) -> None:
        def answered(problem: Problem | None) -> None:
            self.notice.say("error", problem.message if problem else "")

        self.notice.say("quiet", _("Starting the browser. Its profile needs one login per site."))
        self._session.send(Command(engine.Session.start_browser), answered)
