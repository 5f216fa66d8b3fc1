"""An engine on scripted chats, driven as a front end would drive it."""

from contextlib import asynccontextmanager

from dual_bridge.core import commands, events
from dual_bridge.engine.engine import open_engine
from dual_bridge.engine.options import EngineOptions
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
        await self.engine.hub.until(condition)

    async def do(self, command):
        """Its reply."""
        self.engine.send(command)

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
        await self.must(commands.SendPrompt(targets=targets or (1,), text=text))

    async def steer(self, **fields):
        await self.must(commands.SetRelay(**fields))

    def stop(self):
        self.engine.send(commands.StopGeneration())


@asynccontextmanager
async def driven(home, chats=None, options=None, **settings):
    """The history is off unless asked for: its thread and a jumping clock do not go together."""
    driver = Driver()
    driver.chats = chats = chats or FakeChats()
    driver.one, driver.two = chats["qwen"], chats["chatgpt"]
    config = make_config(home, **{"history__enabled": False, "relay__consent": True, **settings})
    engine_options = EngineOptions(chats=driver.chats.open, **options or {})
    async with open_engine(config, driver.events.append, engine_options) as driver.engine:
        yield driver
