"""The main screen: it hands events to its widgets, and keys to whichever has the action."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from dual_bridge import engine
from dual_bridge.core import events
from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.outline import is_forward
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.relay import unforwarded
from dual_bridge.core.routing import PAIR
from dual_bridge.core.tour import QUESTION
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.deciding import Deciding
from dual_bridge.tui.hints import deciding_hints, main_hints
from dual_bridge.tui.screens.panels import PanelScreen
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Perform, Say
from dual_bridge.tui.transcript.message import Role
from dual_bridge.tui.widgets.bars import KeyBar, StatusBar
from dual_bridge.tui.widgets.composer import Composer
from dual_bridge.tui.widgets.merged import Merged
from dual_bridge.tui.widgets.steering import Steering
from dual_bridge.tui.widgets.stored import StoredPanel
from dual_bridge.tui.widgets.timeline import Timeline
from dual_bridge.tui.widgets.tour import Tour
from dual_bridge.tui.widgets.window import WindowPanel
from dual_bridge.tui.words import CUT

LONG_ANSWER_S = 10


class Columns(Container):
    BLANK = True  # covered by its panels, yet Textual would style it for every frame


class MainScreen(PanelScreen[WindowPanel]):
    BLANK = True
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings("main", "perform('{}')"),
        *bindings("answers", "perform('{}')"),
    ]

    def __init__(self, session: Session, files: Sequence[Path] = ()) -> None:
        self._deciding = Deciding(self, session)
        panels = {number: WindowPanel(number, session, self._deciding) for number in session.sites}
        super().__init__(session, panels, Composer(session, files))
        self._columns = Columns(*panels.values(), id="panels")
        captions = Captions(session.keys, session.title_of, session.sites)
        self.timeline = Timeline(panels, self._columns, captions, session.history)
        if len(panels) > len(PAIR):  # so many columns would be too narrow to read
            self.timeline.display, self._columns.display = True, False
        self.merged = Merged(panels, self._columns, captions, session.history)
        self.tour = Tour(session.keys, self.action_perform)
        self.composer.outbox.on_empty = self.tour.go_on
        self.status_bar = StatusBar(session.keys, demo=session.config.demo)
        self.steering = Steering(session, self.composer)
        self._key_bar = KeyBar()

    def compose(self) -> ComposeResult:
        yield self.status_bar
        yield self._columns
        yield self.timeline
        yield self.merged
        yield self.tour
        yield self.steering
        yield self.notice
        yield self.composer.mentions
        yield self.composer
        yield self._key_bar

    def on_mount(self) -> None:
        self.watch(self, "focused", self.show_bars)
        if self._session.config.demo and len(self.panels) == len(PAIR):
            self.tour.offer()

    def on_resize(self) -> None:
        if self.merged.display:
            self.merged.fit()

    @property
    def views(self) -> list[StoredPanel]:
        return [*self.panels.values(), self.timeline, self.merged]

    def shown(self) -> Sequence[StoredPanel]:
        columns = super().shown() if self._columns.display else []
        return [*columns, *(each for each in (self.timeline, self.merged) if each.display)]

    def show(self, event: events.Event) -> None:
        panel = self.panels.get(event.window or 0)
        match event:
            case events.TurnEvent(turn=turn) if panel:
                if turn.conversation_id == self._session.conversation_id:
                    self._show_turn(panel, event, turn)
                return
            case events.TabStatus() if panel:
                self._session.sites[event.window] = event.site
                if panel.status.problem and not event.status.problem:
                    self.notice.withdraw(panel.status.problem.message)
                panel.show_status(event.site, event.status)
                self.timeline.relabel()
                self._offer_answers()
                self.composer.label()
            case events.TabTranscript() if panel:
                panel.turns.show_held(event)
            case events.ConversationOpened(conversation_id=id):
                if id != self._session.conversation_id:
                    self._session.conversation_id = id
                    self._open_conversation()
            case events.RelayStatus():
                self.steering.show_relay(event)
                self._offer_answers()
                self._suggest_deciding()
            case events.RunStatus():
                self.steering.show_run(event)
            case events.InputReturned():
                self.composer.outbox.take_back(event)
            case events.Error(problem=problem) if panel:
                self._say(panel, "error", problem.message, problem.code)
            case events.Error(problem=problem):
                self.post_message(Say.problem(problem))
            case events.Notice(note=note) if panel:
                self._say(panel, "system", note.message)
            case events.Notice(note=note):
                self.post_message(Say("warning", note.message))
        self.show_bars()

    def _open_conversation(self) -> None:
        self.merged.close()
        for panel in (*self.panels.values(), self.timeline):
            panel.open_conversation(self._session.conversation_id or "")
        self.composer.suggest([])
        self.tour.welcome(self.panels.values())

    def _say(self, panel: WindowPanel, role: Role, text: str, code: str = "") -> None:
        panel.turns.say(role, text, code)
        name = panel.captions.window_name(panel.number)
        self.timeline.turns.say(role, text, f"{name} · {code}" if code else name)

    def _show_turn(self, panel: WindowPanel, event: events.TurnEvent, turn: Turn) -> None:
        was_live = panel.turns.live
        panel.show_turn(turn)
        self.timeline.show_turn(turn)
        self._show_merged(event, turn)
        self.tour.follow(turn)
        if isinstance(event, events.PromptObserved | events.ResponseDone):
            self._offer_answers()
            self._suggest_deciding()
        if was_live != panel.turns.live:
            self.show_bars()
        asked_here = turn.source is Source.USER_UI or (is_forward(turn) and not turn.auto_relay)
        if isinstance(event, events.PromptObserved) and asked_here:
            panel.transcript.follow()
            self.timeline.transcript.follow()
            self.steering.forget_ended_run()
            self.show_bars()
        elif isinstance(event, events.ResponseDone):
            panel.offer_api(turn)
            long = (turn.ended_at or 0) - (turn.sent_at or event.time) >= LONG_ANSWER_S
            awaited = not (turn.state is TurnState.STOPPED or self.steering.relaying)
            if long and awaited and self._session.config.settings.ui.bell:
                self.app.bell()

    def _show_merged(self, event: events.TurnEvent, turn: Turn) -> None:
        if turn.id == self.merged.turn_id:
            self.merged.show_turn(turn)
            if isinstance(event, events.ResponseDone):
                self.merged.finish()
        elif isinstance(event, events.PromptObserved):
            self.merged.close()
            # A recipe shows its own result, and the timeline has the full width already.
            if turn.step == MERGE_STEP and not (turn.auto_relay or self.timeline.display):
                self.merged.open(turn)

    def _offer_answers(self) -> None:
        if self.steering.relay.state == "on":
            in_place = not any(panel.tab_has_left for panel in self.panels.values())
            turns = self.timeline.turns.newest_first[::-1]
            self.steering.offer(unforwarded(turns, self.panels) if in_place else [])

    def _suggest_deciding(self) -> None:
        last = [panel.turns.last_sent for panel in self.panels.values()]
        both = all(turn and turn.usable for turn in last) and not self.timeline.turns.live
        ready = both and not (self.steering.relaying or self.steering.run)
        self.composer.suggest(deciding_hints(self._session.keys) if ready else [])

    def show_bars(self) -> None:
        bar = self.status_bar
        bar.windows = {number: panel.status for number, panel in self.panels.items()}
        bar.relay, bar.run = self.steering.relay, self.steering.run
        bar.answering = self.timeline.turns.live
        bar.refresh()
        hints = main_hints(
            self._session.keys,
            in_panel=bool(self.reading),
            relaying=self.steering.relaying,
            in_turn=self.steering.relay.in_turn,
            timeline=self.timeline.display or self.merged.display,
        )
        self._key_bar.show(hints)

    def on_perform(self, message: Perform) -> None:
        message.stop()
        self.action_perform(message.action)

    def owners(self) -> tuple[object, ...]:
        return self, self.steering, self._deciding, self.composer

    def stopped(self) -> None:
        self._deciding.stopped()

    def action_timeline(self) -> None:
        self.merged.close() if self.merged.display else self.timeline.toggle()
        self.show_bars()

    def action_tour(self) -> None:
        self._session.send_prompt(Prompt(text=_(QUESTION)), tuple(self.panels))

    def action_browser(self) -> None:
        missing = [panel for panel in self.panels.values() if panel.lacks_tab]
        for panel in missing:
            panel.action_show_tab()
        if not missing:
            super().action_browser()

    def action_window_1(self) -> None:
        self.set_focus(self.shown()[0].transcript)

    def action_window_2(self) -> None:
        self.set_focus(self.shown()[-1].transcript)

    def cut_turns(self) -> list[Turn]:
        """The selected turn if it was cut, else the newest that was."""
        turns = [turn for panel in self.in_view() for turn in panel.turns.newest_first]
        turns.sort(key=lambda turn: -turn.created_at)
        panel = self.reading
        if panel and (selected := panel.transcript.current) and selected.content.turn:
            turns.insert(0, selected.content.turn)
        return [turn for turn in turns if turn.state in CUT][:1]

    def action_new_chat(self) -> None:
        self._session.send(Command(engine.Session.new_conversation))

    def action_theme(self) -> None:
        other = "light" if self._session.config.settings.ui.theme == "dark" else "dark"
        self._session.send(Command(engine.Session.change_settings, {"ui.theme": other}))

    def action_help(self) -> None:
        from dual_bridge.tui.screens.help import Help

        self.app.push_screen(Help(self._session.keys))

    def action_palette(self) -> None:
        from dual_bridge.tui.screens.palette import open_palette

        open_palette(self.app, self._session, self.action_perform)

    def action_compare(self) -> None:
        from dual_bridge.tui.compare.opening import choose_and_compare

        choose_and_compare(self.app, self._session)

    def action_history(self) -> None:
        from dual_bridge.tui.screens.history import HistoryScreen

        self.app.push_screen(HistoryScreen(self._session, self._forget))

    def _forget(self, conversation_id: str | None) -> None:
        """What was deleted from the history goes from the screen too. None stands for all."""
        self.composer.load_earlier()
        if conversation_id in (None, self._session.conversation_id):
            self._open_conversation()

    def action_settings(self) -> None:
        from dual_bridge.tui.screens.settings import SettingsScreen

        self.app.push_screen(SettingsScreen(self._session))
