"""A session on scripted chats, driven as a front end would drive it."""

from contextlib import asynccontextmanager

import trio

from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import Command, Session, SessionOptions, open_bridge, open_session
from tests.engine.fake import FakeChats, make_config


class Driver:
    def __init__(self):
        self.events = []

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def done(self):
        return [event.turn for event in self.of(events.ResponseDone)]

    @property
    def relay(self):
        return self.of(events.RelayStatus)[-1]

    @property
    def run(self):
        return self.of(events.RunStatus)[-1]

    @property
    def notices(self):
        return [event.note.code for event in self.of(events.Notice)]

    async def until(self, condition):
        await self.session.until(condition)

    async def send(self, command):
        """Without waiting for its reply."""

        async def run(task_status):
            task_status.started()  # when `start` returns, the command has its place in the queue
            await command.run(self.session)

        await self.calls.start(run)

    async def do(self, command):
        """Its reply."""
        await self.send(command)

        def replies():
            return [event for event in self.events if event.command_id == command.id]

        await self.until(replies)
        [reply] = replies()
        return reply

    async def must(self, command):
        reply = await self.do(command)
        assert isinstance(reply, events.Accepted), reply

    async def refused(self, command):
        """The code that it is refused with."""
        return (await self.do(command)).problem.code

    async def say(self, text, *targets):
        await self.must(Command(Session.send, Prompt(text=text), targets or (1,)))

    async def steer(self, **fields):
        await self.must(Command(Session.set_relay, **fields))

    def assigning(self, window, site):
        """The command with which the screen gives a window another site or API."""
        sites = {number: each.site for number, each in self.session.windows.items()}
        return Command(Session.change_settings, {"windows": [*(sites | {window: site}).values()]})

    def stop(self):
        self.session.stop()

    async def ask(self, text, window=1):
        [handle] = await self.session.ask(Prompt(text=text), [window])
        return await handle.wait()


@asynccontextmanager
async def connected(config, options=None, chats=None):
    driver = Driver()
    async with (
        open_bridge(config, driver.events.append, chats) as driver.bridge,
        open_session(driver.bridge, options, driver.events.append) as driver.session,
    ):
        calls = trio.CancelScope()

        async def hold_calls(task_status):
            with calls:
                async with trio.open_nursery() as driver.calls:
                    task_status.started()
                    await trio.sleep_forever()

        await driver.bridge.nursery.start(hold_calls)
        yield driver
        calls.cancel()


@asynccontextmanager
async def driven(home, chats=None, options=None, **settings):
    """The history is off unless asked for: its thread and a jumping clock do not go together."""
    chats = chats or FakeChats()
    config = make_config(home, **{"history__enabled": False, "relay__consent": True, **settings})
    async with connected(config, SessionOptions(**options or {}), chats.open) as driver:
        driver.chats, driver.one, driver.two = chats, chats["qwen"], chats["chatgpt"]
        yield driver
