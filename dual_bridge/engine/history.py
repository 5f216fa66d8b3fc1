"""The engine's reads and writes of the history. Of the writes, only a commit waits."""

import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import trio

from dual_bridge.core.errors import history as history_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.store.database import BUSY_WAIT_S
from dual_bridge.store.history import History

T = TypeVar("T")

log = logging.getLogger("bridge")

PREVIEW_EVERY_S = 0.25
LAST_WRITE_S = BUSY_WAIT_S  # another process may be erasing
_SHARE_OF_TIME = 0.1  # a huge answer is saved less often


@dataclass
class _Write:
    call: Callable[[History], None]
    awaited: bool = False
    done: trio.Event = field(default_factory=trio.Event)
    problem: Problem | None = None


class HistoryWriter:
    """One writer, so writes land in order; a write replaces a waiting one with its key."""

    def __init__(self, history: History, on_problem: Callable[[Problem], None]) -> None:
        history.enabled = True  # what is stored, each conversation decides
        self._on_problem = on_problem
        self._history = history
        self._reader = History(history.path)  # opened at first use
        self._waiting: dict[str, _Write] = {}
        self._latest: _Write | None = None
        self._alarm = trio.CancelScope()
        self._due = math.inf
        self._leisure_s = PREVIEW_EVERY_S
        self._failing: str | None = None
        self._used = False

    def write(self, key: str, call: Callable[[History], None], *, at_leisure: bool = False) -> None:
        self._add(key, _Write(call), self._leisure_s if at_leisure else 0)

    async def commit(self, key: str, call: Callable[[History], None]) -> None:
        """Return once it is on the disk; BridgeError if it is not."""
        self._add(key, write := _Write(call, awaited=True), 0)
        await write.done.wait()
        if write.problem:
            raise BridgeError(write.problem)

    async def read(self, query: Callable[[History], T]) -> T:
        await self.flush()
        return await self._in_thread(query)

    async def peek(self, query: Callable[[History], T]) -> T:
        """Read what other programs have stored, without waiting behind our own writes."""
        return await trio.to_thread.run_sync(query, self._reader, abandon_on_cancel=True)

    async def flush(self) -> None:
        self._ring_in(0)
        for write in [*self._waiting.values(), self._latest]:
            if write:
                await write.done.wait()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """However the body ends, the last writes get their chance."""
        writing = trio.CancelScope(shield=True)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._run, writing)
            try:
                yield
            finally:
                with trio.CancelScope(deadline=trio.current_time() + LAST_WRITE_S, shield=True):
                    await self._finish()
                writing.cancel()

    async def _finish(self) -> None:
        try:
            await self.flush()
            while self._waiting:  # put back, for the file was locked
                await next(iter(self._waiting.values())).done.wait()
                await self.flush()
        except trio.Cancelled:
            self._report(history_errors.BUSY(file=str(self._history.path)))
            raise
        if self._used:
            await self.peek(History.close)
            await self._in_thread(History.close)

    async def _run(self, scope: trio.CancelScope) -> None:
        with scope:
            while True:
                with trio.CancelScope(deadline=self._due) as self._alarm:
                    await trio.sleep_forever()
                self._due = math.inf
                for _ in range(len(self._waiting)):
                    key = next(iter(self._waiting))
                    await self._write(write := self._waiting.pop(key))
                    if write.problem and write.problem.code == history_errors.BUSY.code:
                        self._put_back(key, write)
                        break

    def _put_back(self, key: str, failed: _Write) -> None:
        """A locked file loses nothing: all is tried again, in order. Only a commit gives up."""
        writes, self._waiting = {key: failed, **self._waiting}, {}
        for each, write in writes.items():
            write.problem = failed.problem
            write.done.set()
            if not write.awaited:
                self._waiting[each] = _Write(write.call)
        self._ring_in(PREVIEW_EVERY_S)

    async def _in_thread(self, call: Callable[[History], T]) -> T:
        self._used = True
        return await trio.to_thread.run_sync(call, self._history, abandon_on_cancel=True)

    def _add(self, key: str, write: _Write, delay: float) -> None:
        if replaced := self._waiting.get(key):
            write.done = replaced.done
        self._waiting[key] = write
        self._ring_in(delay)

    def _ring_in(self, delay: float) -> None:
        self._due = self._alarm.deadline = min(self._due, trio.current_time() + delay)

    async def _write(self, write: _Write) -> None:
        self._latest = write
        began = trio.current_time()
        try:
            await self._in_thread(write.call)
        except BridgeError as error:
            write.problem = error.problem
        except Exception as error:
            log.exception("a write to the history failed")
            write.problem = errors.INTERNAL_ERROR(kind=type(error).__name__)
        self._leisure_s = max(PREVIEW_EVERY_S, (trio.current_time() - began) / _SHARE_OF_TIME)
        write.done.set()
        if write.problem is None:
            self._failing = None
        elif not write.awaited:
            self._report(write.problem)

    def _report(self, problem: Problem) -> None:
        if problem.code != self._failing:
            self._failing = problem.code
            self._on_problem(problem)
