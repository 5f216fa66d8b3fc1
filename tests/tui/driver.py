"""The real application on the real engine, with keys pressed as a terminal sends them."""

import asyncio
import functools
import time
from contextlib import asynccontextmanager

import trio
from rich.cells import cell_len
from textual import events
from textual._context import visible_screen_stack
from textual._xterm_parser import XTermParser

from dual_bridge.engine import BridgeThread, SessionOptions
from dual_bridge.tui.app import BridgeApp
from dual_bridge.tui.link import Link
from tests.engine.fake import FakeChats, make_config

PATIENCE_S = 60


def on_asyncio(test):
    """Textual cannot run on trio, which would take any async test."""

    @functools.wraps(test)
    def run(*args, **fixtures):
        asyncio.run(test(*args, **fixtures))

    return run


class Chats(FakeChats):
    @asynccontextmanager
    async def open(self, config):
        self._token = trio.lowlevel.current_trio_token()
        yield self

    def do(self, function, *args, **more):
        """In the engine's thread, where the fakes live."""
        return trio.from_thread.run_sync(lambda: function(*args, **more), trio_token=self._token)


class Person:
    def __init__(self, app, pilot, chats):
        self.app, self.pilot, self.chats = app, pilot, chats

    @property
    def strips(self):
        with self.app._context():
            visible_screen_stack.set(self.app._background_screens)  # what shows behind a dialog
            return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def input(self):
        return self.app.main.composer.text

    def messages(self, window):
        transcript = self.app.main.panels[window].transcript
        return [(message.content.role, message.content.text) for message in transcript.messages]

    def press(self, *keys):
        """All at once, as over a slow line."""
        for key in keys:
            self.app.post_message(events.Key(key, " " if key == "space" else None))

    def type(self, characters):
        for event in XTermParser().feed(characters):
            self.app.post_message(event)

    def paste(self, text):
        self.app.post_message(events.Paste(text))

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert self.app.is_running, "the application ended"
            assert time.monotonic() < deadline, f"it never happened. The screen:\n{self.screen}"
            await asyncio.sleep(0.01)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))

    async def opens(self, key, title):
        """A dialog takes keys only once it is up."""
        below = self.app.screen
        self.press(key)
        await self.until(lambda: self.app.screen is not below and title in self.screen)
        await self.pilot.pause(0)

    async def closes(self, key="escape"):
        dialog = self.app.screen
        self.press(key)
        await self.until(lambda: dialog not in self.app.screen_stack)
        await self.pilot.pause(0)

    async def sends(self, text, answer):
        self.paste(text)
        self.press("enter")
        await self.until(lambda: answer in self.screen and not self.input)
        await self.until(lambda: not any(p.turns.live for p in self.app.main.panels.values()))

    def place_of(self, text):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        return cell_len(line[: line.index(text)]), y

    async def clicks(self, text):
        await self.pilot.click(offset=self.place_of(text))


@asynccontextmanager
async def using(config, chats=None, *, size=(80, 24), files=(), engine=None, only=None):
    options = SessionOptions(reopen=True, only=only), chats and chats.open
    link = Link(engine or (lambda on_event: BridgeThread(config, on_event, *options)))
    link.engine.start()
    try:
        app = BridgeApp(config, link, files)
        async with app.run_test(size=size, notifications=True) as pilot:
            person = Person(app, pilot, chats)
            await person.until(lambda: app.session.conversation_id)
            yield person
        app.main.composer.keep_draft()
    finally:
        link.engine.close()


@asynccontextmanager
async def bridge(home, chats=None, *, size=(80, 24), files=(), **settings):
    config = make_config(home, **{"relay__debounce_ms": 0, **settings})
    async with using(config, chats or Chats(), size=size, files=files) as person:
        panels = person.app.main.panels.values()
        await person.until(lambda: all(panel.status.state != "unknown" for panel in panels))
        yield person
