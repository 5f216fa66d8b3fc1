"""A browser chat running in the test's own process, with all that it tells kept in order."""

import contextlib

import trio

from dual_bridge.chats.chat import Placement, Preview
from dual_bridge.chats.source import open_chats
from dual_bridge.chrome.changes import Changes
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Source, Turn
from tests.chats.previews import previewed

PATIENCE_S = 40


class Sending:
    def __init__(self, turn):
        self.turn = turn
        self.commits = 0
        self.scope = trio.CancelScope()
        self.done = trio.Event()
        self.result = None

    async def outcome(self):
        with trio.fail_after(PATIENCE_S):
            await self.done.wait()
        return self.result


class Driver:
    def __init__(self, chat, nursery):
        self.chat = chat
        self.told = []
        self._nursery = nursery
        self._changes = Changes()
        nursery.start_soon(chat.run)
        nursery.start_soon(self._listen)

    async def _listen(self):
        async for update in self.chat.updates:
            self.told.append(update)
            self._changes.announce()

    def all(self, kind):
        return [update for update in self.told if isinstance(update, kind)]

    async def until(self, holds):
        assert await self._changes.until(holds, PATIENCE_S), (self.chat.status, self.told[-3:])

    async def next(self, kind, count=1):
        await self.until(lambda: len(self.all(kind)) >= count)
        return self.all(kind)[count - 1]

    async def state(self, state):
        await self.until(lambda: self.chat.status.state == state)
        return self.chat.status

    async def problem(self, code):
        await self.until(lambda: self.chat.status.problem and self.chat.status.problem.code == code)
        return self.chat.status

    async def preview(self, text):
        await self.until(lambda: any(text in each.text for each in previewed(self.all(Preview))))

    def turn(self, prompt, **options):
        place = {"conversation_id": "c", "window": 1, "site": "s"}
        prompt = Prompt(text=prompt, options=options) if isinstance(prompt, str) else prompt
        return Turn(**place, source=Source.USER_UI, prompt=prompt, created_at=0)

    def begin(self, prompt, before_click=None, **options):
        turn = self.turn(prompt, **options)
        sending = Sending(turn)

        async def commit():
            sending.commits += 1
            if before_click:
                await before_click()

        async def send():
            with sending.scope:
                sending.result = await self.chat.send(turn, commit)
            sending.done.set()

        self._nursery.start_soon(send)
        return sending

    async def ask(self, prompt, before_click=None, **options):
        return await self.begin(prompt, before_click, **options).outcome()

    async def stop(self, sending):
        sending.scope.cancel()
        await sending.outcome()
        return await self.chat.stop()


@contextlib.asynccontextmanager
async def driving_all(rig, *names, **placement):
    async with open_chats(rig.config()) as chats, trio.open_nursery() as nursery:
        yield [Driver(chats.create(name, Placement(**placement)), nursery) for name in names]
        nursery.cancel_scope.cancel()


@contextlib.asynccontextmanager
async def driving(rig, name, *, state="ready", **placement):
    async with driving_all(rig, name, **placement) as (driver,):
        if state:
            await driver.state(state)
        yield driver


def ending(outcome):
    return outcome.state, outcome.text, outcome.error and outcome.error.code


def note_codes(outcome):
    return [note.code for note in outcome.notes]
