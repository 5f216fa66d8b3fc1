"""The grid: it hands its session's events to the cells, and keys to whichever has the action."""

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from dual_bridge import engine
from dual_bridge.config.settings import Settings
from dual_bridge.core import events
from dual_bridge.core.compare import Plan
from dual_bridge.core.errors import compare as errors
from dual_bridge.core.errors import window as window_errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.routing import PAIR
from dual_bridge.core.turn import Source, Turn
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.compare import choices, guide
from dual_bridge.tui.compare.bars import GridBar, GridComposer, grid_hints
from dual_bridge.tui.compare.cell import Cell
from dual_bridge.tui.compare.layout import Cells
from dual_bridge.tui.compare.merging import Merging
from dual_bridge.tui.compare.session import GridSession
from dual_bridge.tui.screens.dialog import Confirm
from dual_bridge.tui.screens.panels import PAGING, PanelScreen
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Perform, Say
from dual_bridge.tui.widgets.bars import KeyBar
from dual_bridge.tui.widgets.live import LivePanel
from dual_bridge.tui.words import CUT

_TICK_S = 0.5


class GridEventsWaiting(Message, bubble=False):
    pass


class Grid(PanelScreen[Cell]):
    _session: GridSession
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings("grid", "perform('{}')"),
        *bindings("main", "perform('{}')", only=(*guide.SHARED, *PAGING)),
        *bindings("answers", "perform('{}')", only=("answer_start",)),
        Binding("left", "step(-1)", priority=True),
        Binding("right", "step(1)", priority=True),
        *(Binding(str(number % 10), f"go({number})", priority=True) for number in range(1, 11)),
    ]

    def __init__(
        self, bridge: Session, plan: Plan, files: Sequence[Path] = (), *, alone: bool = False
    ) -> None:
        """`alone` means that the main screen has no windows to go back to."""
        session = GridSession(bridge, plan)
        panels = {number: Cell(number, session) for number in session.sites}
        super().__init__(session, panels, GridComposer(session, files))
        self._alone = alone
        cells = list(self.panels.values())
        self._bar = GridBar(cells, session.keys, demo=session.config.demo, keep=plan.keep)
        self._key_bar = KeyBar()
        self._merging = Merging(self, self.panels, session)
        self._closing_tabs = False

    def compose(self) -> ComposeResult:
        yield self._bar
        yield Cells(*self.panels.values())
        yield self.notice
        yield self.composer.mentions
        yield self.composer
        yield self._key_bar

    def on_mount(self) -> None:
        session, plan = self._session, self._session.plan
        self._clock = self.set_interval(_TICK_S, self._tick, pause=True)
        self.watch(self, "focused", self._show_bars)
        session.link.listen(lambda: self.post_message(GridEventsWaiting()))
        session.link.engine.start()
        if plan.prompt:
            session.send_prompt(plan.prompt, plan.compared)

    async def on_unmount(self) -> None:
        self._session.link.listen(None)
        await asyncio.to_thread(self._end)

    def _end(self) -> None:
        self._session.link.engine.close()
        self._session.history.close()
        with contextlib.suppress(BridgeError):  # said already, when it was saved while typing
            self.composer.keep_draft()

    def on_grid_events_waiting(self) -> None:
        for event in self._session.link.take():
            _command, then = self._session.asked(event) or (None, None)
            if then:
                then(event.problem if isinstance(event, events.Error) else None)
            else:
                self._show(event)
        self._show_bars()

    def _show(self, event: events.Event) -> None:
        cell, session = self.panels.get(event.window or 0), self._session
        match event:
            case events.TurnEvent(turn=turn) if cell:
                if turn.conversation_id == session.conversation_id:
                    cell.show_turn(turn)
                    self._turn_shown(cell, event)
            case events.TabStatus() if cell:
                cell.show_status(event.site, event.status)
            case events.ConversationOpened(conversation_id=id) if id != session.conversation_id:
                session.conversation_id = id
                for each in self.panels.values():
                    each.clear()
            case events.SettingsChanged():
                settings = Settings.model_validate(event.settings)
                session.config = replace(session.config, settings=settings)
            case events.InputReturned():
                self.composer.outbox.take_back(event)
            case events.Error(problem=problem) if not (cell and cell.status.problem == problem):
                self.notice.say("error", problem.message)
            case events.Notice(note=note):
                self.notice.say("warning", note.message)

    def _turn_shown(self, cell: Cell, event: events.TurnEvent) -> None:
        if isinstance(event, events.PromptObserved):
            self._clock.resume()
            self._merging.turn_began(event.turn)
            if event.turn.source is not Source.USER_CHAT_TAB:
                cell.transcript.follow()
        elif isinstance(event, events.ResponseDone):
            self._merging.turn_ended(event.turn)

    def _tick(self) -> None:
        for cell in self.panels.values():
            cell.tick()
        if not any(cell.busy for cell in self.panels.values()):
            self._clock.pause()

    def _show_bars(self) -> None:
        self._bar.refresh()
        self._key_bar.show(grid_hints(self._session.keys, in_cell=bool(self.focused_panel)))

    def stopped(self) -> None:
        self._merging.call_off()
        self._session.stop()

    def on_say(self, message: Say) -> None:
        message.stop()
        self.notice.say(message.tone, message.text)

    def on_perform(self, message: Perform) -> None:
        message.stop()
        action, _space, number = message.action.partition(" ")
        self.action_go(int(number)) if action == "cell" else self.action_perform(action)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """In the input, digits and arrows are for writing."""
        if action in ("go", "step"):
            return bool(self.focused_panel)
        return super().check_action(action, parameters)

    def action_go(self, number: int) -> None:
        if cell := self.panels.get(number):
            if not cell.display:  # another is maximised, and this one takes its place
                cell.action_maximise()
            self.set_focus(cell.transcript)

    def action_step(self, by: int) -> None:
        if cell := self.focused_panel:
            self.action_go((cell.number - 1 + by) % len(self.panels) + 1)

    def cut_turns(self) -> list[Turn]:
        cells = [self.focused_panel] if self.focused_panel else self.panels.values()
        return [cell.latest for cell in cells if cell.latest and cell.latest.state in CUT]

    def action_help(self) -> None:
        self.app.push_screen(guide.GridHelp(self._session.keys))

    def action_palette(self) -> None:
        guide.open_palette(self.app, self._session, self.action_perform)

    def action_new_chat(self) -> None:
        self._merging.begin_anew()
        self._session.send(Command(engine.Session.new_conversation))

    def action_keep_tabs(self) -> None:
        self._bar.keep = not self._bar.keep
        kept = tuple(self.panels) if self._bar.keep else ()
        self._session.send(Command(engine.Session.keep_tabs, kept))
        stay, close = _("The tabs stay open at the end."), _("The tabs close at the end.")
        self.notice.say("quiet", stay if self._bar.keep else close)

    def action_merge(self) -> None:
        self._merging.choose(self.focused_panel)

    def action_take_two(self) -> None:
        if (count := len(self._session.bridge.sites)) != len(PAIR):
            self.notice.say("error", errors.NOT_A_PAIR(count=count).message)
            return
        choices.pick_pair(self.app, list(self.panels.values()), self.focused_panel, self._take)

    def _take(self, first: Cell, second: Cell) -> None:
        for cell in (first, second):
            if cell.busy:
                self.notice.say("error", window_errors.IN_A_TURN(window=cell.number).message)
                return
            if not (cell.status.tab or self._session.is_api(cell.site)):
                self.notice.say("error", errors.NO_TAB_TO_TAKE(window=cell.number).message)
                return
        windows, grid = (first.number, second.number), self._session.link.engine
        adopt = Command(lambda session: session.adopt(grid.session, windows))
        self._session.bridge.send(adopt, lambda problem: self._adopted(problem, first, second))

    def _adopted(self, problem: Problem | None, *cells: Cell) -> None:
        if problem:
            self.notice.say("error", problem.message)
            return
        for panel, cell in zip(self.app.screen_stack[0].query(LivePanel), cells, strict=False):
            panel.options = cell.options  # the engine's windows have taken theirs along
            panel.relabel()
        self._close()

    def action_close_grid(self) -> None:
        def decided(agreed: bool | None) -> None:
            if agreed:
                self.app.exit() if self._alone else self._close()

        # The same key runs a recipe on the main screen, so habit must not close anything.
        if not any(cell.latest for cell in self.panels.values()):
            decided(True)
            return
        tabs = _("The tabs stay open at the end.") if self._bar.keep else _("Its tabs will close.")
        self.app.push_screen(Confirm(_("Close the comparison?"), tabs), decided)

    def _close(self) -> None:
        async def close() -> None:
            await asyncio.to_thread(self._session.link.engine.close)
            while self in self.app.screen_stack:
                self.app.pop_screen()

        if not self._closing_tabs:
            self._closing_tabs = True
            self._merging.call_off()
            self.notice.say("quiet", _("Closing the comparison…"))
            self.app.run_worker(close)  # type: ignore[arg-type]
