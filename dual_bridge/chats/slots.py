"""How many answers one site generates at a time, counted over all of the person's bridges."""

import contextlib
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

import trio

from dual_bridge.chrome.claim import try_slot

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOOK_AGAIN_S = 0.05  # another process's release raises no event


@contextlib.asynccontextmanager
async def slot(
    origin: str, limit: int, on_wait: Callable[[int], None] | None
) -> AsyncIterator[None]:
    """Hold one of a site's `limit` locks. Without `on_wait`, go on even if none is free."""
    lock = _take(origin, limit)
    if not lock and on_wait:
        on_wait(limit)
        while not (lock := _take(origin, limit)):  # noqa: ASYNC110
            await trio.sleep(_LOOK_AGAIN_S)
    try:
        yield
    finally:
        if lock:
            lock.release()


def _take(origin: str, limit: int) -> "BaseFileLock | None":
    locks = (try_slot(f"answer {number} on {origin}") for number in range(limit))
    return next(filter(None, locks), None)
