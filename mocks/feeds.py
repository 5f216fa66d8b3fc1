"""Streams that a page opens when it loads, and that carry all its turns."""

import math
from collections import defaultdict

import trio

from .script import Cut
from .streaming import Write
from .turn import Turn

_HEARTBEAT_S = 15


class Feeds:
    def __init__(self, heartbeat: bytes) -> None:
        self._heartbeat = heartbeat
        self._open: defaultdict[str, list[trio.MemorySendChannel[Turn]]] = defaultdict(list)

    def publish(self, name: str, turn: Turn) -> None:
        for feed in self._open[name]:
            feed.send_nowait(turn)

    async def carry(
        self, name: str, write: Write, first: bytes = b"", running: Turn | None = None
    ) -> Cut:
        """Write `first`, the rest of a running turn, and every later turn, until one is cut."""
        sender, turns = trio.open_memory_channel[Turn](math.inf)
        self._open[name].append(sender)
        turn, start = running, len(running.frames) if running else 0
        try:
            await write([first, self._heartbeat])
            while True:
                if turn and (cut := await turn.deliver(write, start)):
                    return cut
                turn, start = None, 0
                with trio.move_on_after(_HEARTBEAT_S):
                    turn = await turns.receive()
                if turn is None:
                    await write([self._heartbeat])
        finally:
            self._open[name].remove(sender)
