"""The application: the engine's events come in here, and Stop works from here on every screen."""

import asyncio
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual import events as terminal
from textual.app import App
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input, TextArea

from dual_bridge import engine
from dual_bridge.config.config import Config
from dual_bridge.config.settings import Settings
from dual_bridge.core import events
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import printable
from dual_bridge.engine import Command
from dual_bridge.i18n import _, ngettext, set_language
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.keymap import on_latin_layout
from dual_bridge.tui.link import Link
from dual_bridge.tui.look import THEMES
from dual_bridge.tui.presets import NO_PRESETS, Presets
from dual_bridge.tui.screens.main import MainScreen
from dual_bridge.tui.screens.panels import PanelScreen
from dual_bridge.tui.session import Answered, Session
from dual_bridge.tui.signals import Copy, Say


class EventsWaiting(Message):
    pass


def _is_text(event: terminal.Key | terminal.Paste) -> bool:
    return isinstance(event, terminal.Paste) or event.is_printable or event.key == "backspace"


class BridgeApp(App[None]):
    TITLE = "dual-bridge"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours is translated, and shows the keys
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings("app"),
        Binding("ctrl+c", "interrupt", priority=True),
    ]

    def __init__(
        self, config: Config, link: Link, files: Sequence[Path] = (), presets: Presets = NO_PRESETS
    ) -> None:
        """`link` leads to an engine that the caller starts and closes."""
        self.session = Session(config, link, presets)
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.main = MainScreen(self.session, files)
        self._asking_consent = False
        self._typed_ahead: deque[terminal.Key | terminal.Paste] = deque()
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self._set_theme()
        self.set_keymap(self.session.keys.changed)

    def _set_theme(self) -> None:
        theme = self.session.config.settings.ui.theme
        self.theme = "plain" if self.no_color else f"{theme}-8" if self.few_colours else theme

    @property
    def few_colours(self) -> bool:
        return False

    def get_default_screen(self) -> MainScreen:
        return self.main

    def on_ready(self) -> None:
        self.session.link.listen(lambda: self.post_message(EventsWaiting()))

    def on_unmount(self) -> None:
        self.session.link.listen(None)
        self.session.history.close()

    async def on_event(self, event: terminal.Event) -> None:
        if not isinstance(event, terminal.Key | terminal.Paste) or event.is_forwarded:
            await super().on_event(event)
        elif not (self._typed_ahead or self._screen_is_busy):
            await self._deliver(event)
        elif isinstance(event, terminal.Key) and self._interrupts(on_latin_layout(event.key)):
            # An Enter that still waits must not send after Stop.
            self._typed_ahead = deque(filter(_is_text, self._typed_ahead))
            await self._deliver(event)
        else:
            self._typed_ahead.append(event)

    @property
    def _screen_is_busy(self) -> bool:
        return getattr(self.screen, "busy", False)

    def _interrupts(self, key: str) -> bool:
        return key in ("escape", "ctrl+c") or bool(self.session.keys.action_for(key, "app"))

    async def on_keys_wanted(self) -> None:
        while self._typed_ahead and not (self._ending or self._screen_is_busy):
            await self._deliver(self._typed_ahead.popleft())

    async def _deliver(self, event: terminal.Key | terminal.Paste) -> None:
        if isinstance(event, terminal.Key):
            typing = isinstance(self.focused, Input | TextArea) and "+" not in event.key
            if not typing and (key := on_latin_layout(event.key)) != event.key:
                event = terminal.Key(key, key if len(key) == 1 else None)
        await super().on_event(event)

    def on_events_waiting(self) -> None:
        for event in self.session.link.take():
            if self._ending:
                return
            if asked := self.session.asked(event):
                self._answered(event, *asked)
            elif isinstance(event, events.SettingsChanged):
                self._adopt(Settings.model_validate(event.settings))
            else:
                self.main.show(event)

    def _answered(self, event: events.Event, command: Command, then: Answered | None) -> None:
        if isinstance(event, events.ConsentRequired):
            self._ask_consent(command, then)
        elif then is None:
            self.main.show(event)
        elif not isinstance(event, events.Error):
            then(None)
        elif event.window:
            then(errors.IN_WINDOW(window=event.window, problem=event.problem.message))
        else:
            then(event.problem)

    def _ask_consent(self, command: Command, then: Answered | None) -> None:
        from dual_bridge.tui.screens.dialog import Confirm

        def remembered(problem: Problem | None) -> None:
            if problem:
                self.post_message(Say.problem(problem))
            if self.session.config.settings.relay.consent:
                self.session.send(command, then)
            elif then:
                then(problem)

        def decided(agreed: bool | None) -> None:
            self._asking_consent = False
            if agreed:
                change = Command(engine.Session.change_settings, {"relay.consent": True})
                self.session.send(change, remembered)
            elif then:
                then(errors.CONSENT_DECLINED())

        if self._asking_consent:  # the key was pressed twice
            if then:
                then(errors.CONSENT_DECLINED())
            return
        self._asking_consent = True
        first, *others = map(self.session.title_of, self.session.sites.values())
        warning = _(
            "Answers will pass from one provider to the other: what {first} writes goes to "
            "{second}, and the reverse, with anything of yours that it repeats.\n\n"
            "A yes is remembered. You can take it back in the settings."
        ).format(first=first, second=", ".join(others))
        title = _("Let the two chats talk?") if len(others) == 1 else _("Let the chats talk?")
        self.push_screen(Confirm(title, warning, stop_closes=True), decided)

    def _adopt(self, settings: Settings) -> None:
        new_language = settings.ui.language != self.session.config.settings.ui.language
        self.session.config = replace(self.session.config, settings=settings)
        set_language(settings.ui.language)
        self._set_theme()
        self.main.composer.label()
        for panel in self.main.views:
            panel.show_status(panel.site, panel.status)
            if new_language:
                panel.turns.reword()
        self.main.show_bars()

    @property
    def _ending(self) -> bool:
        """Messages still arrive while the screens are being taken down."""
        return not (self.is_running and self.screen_stack and self.main.is_running)

    def on_say(self, message: Say) -> None:
        if self._ending:
            return
        failed = message.tone == "error"
        for screen in self.screen_stack:
            if isinstance(screen, PanelScreen) and (screen is self.screen or failed):
                screen.notice.say(message.tone, message.text)
        if message.text and not isinstance(self.screen, PanelScreen):
            text = printable(message.text)
            self.notify(text, severity="error" if failed else "information", markup=False)

    def on_copy(self, message: Copy) -> None:
        self.copy_to_clipboard(message.text)

    def copy_to_clipboard(self, text: str) -> None:
        from dual_bridge.tui.desktop import copy_natively

        super().copy_to_clipboard(text)
        if not self.is_headless:
            self.run_worker(asyncio.to_thread(copy_natively, text))
        copied = ngettext("Copied {count} character.", "Copied {count} characters.", len(text))
        self.post_message(Say("quiet", copied.format(count=len(text))))

    def action_stop(self) -> None:
        self.session.stop()
        for screen in self.screen_stack:
            if stopped := getattr(screen, "stopped", None):
                stopped()
        if self.screen is not self.main:
            self.on_say(Say("quiet", _("Nothing more is sent.")))

    def action_interrupt(self) -> None:
        """Ctrl+C copies what is selected; with nothing selected it is Stop."""
        focused = self.focused
        secret = isinstance(focused, Input) and focused.password
        own = focused.selected_text if isinstance(focused, TextArea | Input) and not secret else ""
        if selected := own or self.screen.get_selected_text():
            self.copy_to_clipboard(selected)
            self.screen.clear_selection()
            if isinstance(focused, TextArea):
                focused.move_cursor(focused.cursor_location)
        else:
            self.action_stop()
            if isinstance(self.screen, PanelScreen):
                self.screen.notice.say("quiet", self.session.keys.hint("quit", _("quit")))
