"""The turns of one message as they change. Under trio."""

from collections.abc import Awaitable, Callable

from dual_bridge import engine
from dual_bridge.client.results import Turn


class TurnStream:
    """Any thread may make one. The message is sent by the first `next`."""

    def __init__(self, send: Callable[[], Awaitable[list[engine.TurnHandle]]]) -> None:
        self._send = send
        self._handles: list[engine.TurnHandle] = []
        self._given: dict[engine.TurnHandle, object] = {}

    async def next(self) -> Turn | None:
        """No generator, since a reader may leave at any time and nobody would close it."""
        self._handles = handles = self._handles or await self._send()
        while not (changed := [h for h in handles if self._given.get(h) is not h.turn]):
            if all(handle.ended for handle in handles):
                return None
            await handles[0].bridge.changes.wait()
        self._given[changed[0]] = changed[0].turn
        return Turn.of(changed[0].turn)

    async def stop(self) -> None:
        """These turns, and no others of the session."""
        for handle in self._handles:
            handle.stop()
