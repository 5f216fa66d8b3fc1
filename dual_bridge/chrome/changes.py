"""A way for tasks to wait on state that synchronous handlers change."""

from collections.abc import Callable

import trio


class Changes:
    def __init__(self) -> None:
        self._event = trio.Event()

    def announce(self) -> None:
        self._event.set()
        self._event = trio.Event()

    async def wait(self, seconds: float = float("inf")) -> None:
        """Until the next change, or for this long."""
        event = self._event
        with trio.move_on_after(max(seconds, 0)):
            await event.wait()

    async def until(self, holds: Callable[[], object], seconds: float = float("inf")) -> bool:
        with trio.move_on_after(max(seconds, 0)):
            while not holds():
                await self._event.wait()
        return bool(holds())
