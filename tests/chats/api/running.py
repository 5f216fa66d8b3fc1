"""Any chat, running, with all that it has said."""

from contextlib import asynccontextmanager

import trio

from dual_bridge.chats.source import open_chats
from dual_bridge.config.load import build_config, with_changes
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import Settings
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Source, Turn
from tests.chats.previews import previewed

PATIENCE_S = 30


def api_config(home, url, changes=None, name="local"):
    config = build_config(Settings(), Paths.under(home))
    own = {f"apis.{name}.base_url": url, f"apis.{name}.model": "mock-model"}
    return with_changes(config, {**own, **(changes or {})})


class Running:
    def __init__(self, chat, name):
        self.chat = chat
        self.name = name
        self.updates = []
        self.commits = 0
        self._changed = trio.Event()

    @property
    def previews(self):
        return previewed(self.updates)

    async def listen(self):
        async for update in self.chat.updates:
            self.updates.append(update)
            self._changed.set()
            self._changed = trio.Event()

    async def until(self, holds):
        with trio.fail_after(PATIENCE_S):
            while not holds():
                await self._changed.wait()

    async def until_state(self, state):
        await self.until(lambda: self.chat.status.state is state)

    async def send(self, prompt, commit=None, **options):
        async def count():
            self.commits += 1

        fields = {"conversation_id": "c", "window": 1, "source": Source.USER_UI, "created_at": 0}
        prompt = Prompt(text=prompt, options=options) if isinstance(prompt, str) else prompt
        self.turn = Turn(site=self.name, prompt=prompt, **fields)
        return await self.chat.send(self.turn, commit or count)


@asynccontextmanager
async def running(name, config):
    async with open_chats(config) as chats, trio.open_nursery() as nursery:
        run = Running(chats.create(name), name)
        nursery.start_soon(run.chat.run)
        nursery.start_soon(run.listen)
        await run.until(lambda: run.chat.status.state not in (ChatState.UNKNOWN, ChatState.LOADING))
        yield run
        nursery.cancel_scope.cancel()
