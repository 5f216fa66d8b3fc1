"""Starting a merge: by a key, or by itself once the answers have ended."""

from collections.abc import Mapping

from textual.widget import Widget

from dual_bridge import engine
from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.compare.cell import Cell
from dual_bridge.tui.compare.choices import pick_cell
from dual_bridge.tui.compare.session import GridSession
from dual_bridge.tui.screens.dialog import Confirm
from dual_bridge.tui.signals import Say


class Merging:
    def __init__(self, grid: Widget, cells: Mapping[int, Cell], session: GridSession) -> None:
        self._grid, self._cells, self._session = grid, cells, session
        self._due = session.plan.merging
        self._asked_for: Cell | None = None  # waits for consent
        self._widened: Cell | None = None

    def begin_anew(self) -> None:
        self._show_all()
        self._due = self._session.plan.merging

    def call_off(self) -> None:
        self._due = self._asked_for = None

    def turn_began(self, turn: Turn) -> None:
        """A merged answer has the whole screen, until the next message."""
        if turn.step == MERGE_STEP:
            cell = self._widened = self._cells[turn.window]
            if any(each.has_focus_within for each in self._cells.values()):
                self._grid.screen.set_focus(cell.transcript)
            cell.maximise(True)
            back = _("In this panel, {key}: {action}").format(
                key=self._session.keys.label("maximise"), action=_("show all the chats")
            )
            self._grid.post_message(Say("accent", back))
        elif turn.source is Source.USER_UI:
            self._show_all()

    def _show_all(self) -> None:
        if self._widened:
            self._widened.maximise(False)
            self._widened = None

    def turn_ended(self, ended: Turn) -> None:
        if ended.step == MERGE_STEP and (view := self._cells[ended.window].transcript).following:
            view.show_answer_start()
        turns = [self._cells[number].latest for number in self._session.plan.compared]
        if self._due and all(turn and turn.state.ended for turn in turns):
            self._ask(self._cells[self._due])

    def choose(self, focused: Cell | None) -> None:
        cells = list(self._cells.values())
        answered = (c for c in cells if c.latest and c.latest.state is TurnState.COMPLETED)
        start = focused or self._cells.get(self._session.plan.merging or 0) or next(answered, None)
        pick_cell(self._grid.app, _("The chat that merges the answers"), cells, start, self._ask)

    def _ask(self, cell: Cell) -> None:
        self._due, self._asked_for = None, cell
        if self._session.config.settings.relay.consent:
            self._start(None)
            return
        warning = _(
            "Answers will pass from one provider to another: what the other chats wrote goes to "
            "{merger}, with anything of yours that they repeat.\n\n"
            "A yes is remembered, for the relay too. You can take it back in the settings."
        ).format(merger=cell.status.title)
        question = Confirm(_("Let it read the answers?"), warning, stop_closes=True)
        self._grid.app.push_screen(question, self._decided)

    def _decided(self, agreed: bool | None) -> None:
        if agreed:
            self._session.send(
                Command(engine.Session.change_settings, {"relay.consent": True}), self._start
            )

    def _start(self, problem: Problem | None) -> None:
        if problem:
            self._grid.post_message(Say.problem(problem))
        elif self._asked_for:
            self._session.send(Command(engine.Session.merge, self._asked_for.number))
