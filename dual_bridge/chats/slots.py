"""Limits that count over all of the person's bridges: answers on a site, and tabs that load."""

import contextlib
import math
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

import trio

from dual_bridge.chrome.claim import try_slot

if TYPE_CHECKING:
    from filelock import BaseFileLock

_LOOK_AGAIN_S = 0.05  # another process's release raises no event


@contextlib.asynccontextmanager
async def slot(
    name: str, limit: int, on_wait: Callable[[int], None] | None, patience: float = math.inf
) -> AsyncIterator[None]:
    """Hold one of `limit` locks. Without `on_wait`, or after `patience`, go on with none."""
    lock = _take(name, limit)
    if not lock and on_wait:
        on_wait(limit)
        with trio.move_on_after(patience):
            while not (lock := _take(name, limit)):  # noqa: ASYNC110
                await trio.sleep(_LOOK_AGAIN_S)
    try:
        yield
    finally:
        if lock:
            lock.release()


def _take(name: str, limit: int) -> "BaseFileLock | None":
    locks = (try_slot(f"{name} {number}") for number in range(limit))
    return next(filter(None, locks), None)
