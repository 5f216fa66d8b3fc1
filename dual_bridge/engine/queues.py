"""The two queues that keep things in order. Only Stop overtakes in either."""

from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Generic, TypeVar

import trio

from dual_bridge.chrome.changes import Changes
from dual_bridge.core.errors import window as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.engine.errors import problem_of

T = TypeVar("T")


class CallQueue:
    """The calls to one session. Each acts only once those before it have."""

    def __init__(self, before_send: Callable[[], None]) -> None:
        self._before_send = before_send
        self._lock = trio.StrictFIFOLock()
        self._may_send: dict[trio.lowlevel.Task, trio.CancelScope] = {}
        self._begun: set[trio.lowlevel.Task] = set()

    @asynccontextmanager
    async def call(self, *, may_send: bool = False, leaves: bool = False) -> AsyncIterator[None]:
        """In a call that `may_send`, look for cancellation between any wait and a send.

        `before_send` may refuse such a call, unless that first `leaves` the conversation.
        """
        task = trio.lowlevel.current_task()
        with trio.CancelScope() as scope:
            try:
                if may_send:
                    self._may_send[task] = scope
                try:
                    self._lock.acquire_nowait()
                except trio.WouldBlock:
                    await self._lock.acquire()
                await trio.lowlevel.checkpoint_if_cancelled()
                if may_send and not leaves:
                    self._before_send()
                self._begun.add(task)
                yield
            finally:
                self._may_send.pop(task, None)
                self._begun.discard(task)
                self.release()
        if scope.cancelled_caught:
            raise BridgeError(errors.STOPPED())

    def release(self) -> None:
        """Let the next call begin. The present one has acted, and now only waits for a tab."""
        if self._lock.statistics().owner is trio.lowlevel.current_task():
            self._lock.release()

    def cancel_sends(self, *, waiting_too: bool) -> None:
        """Cancel all calls that may send; or only those under way, other than the caller's."""
        for task, scope in self._may_send.items():
            if waiting_too or (task in self._begun and task is not trio.lowlevel.current_task()):
                scope.cancel()


class ChatJob(Generic[T]):
    """One thing to do to a chat."""

    def __init__(self, work: Callable[[], Awaitable[T]], *, urgent: bool) -> None:
        self.urgent = urgent
        self.done = trio.Event()
        self._work = work
        self._scope = trio.CancelScope()
        self._problem: Problem | None = None

    async def run(self) -> None:
        with self._scope:
            try:
                self._result = await self._work()
            except Exception as error:
                self._problem = problem_of(error)
        self.done.set()

    def fail(self, problem: Problem) -> None:
        self._problem = problem
        self._scope.cancel()
        self.done.set()

    async def wait(self) -> T:
        await self.done.wait()
        if self._problem:
            raise BridgeError(self._problem)
        return self._result


class ChatQueue:
    """The jobs of one chat. Since its Stop waits here too, that never hits the send after it."""

    def __init__(self, changes: Changes) -> None:
        self.problem: Problem | None = None  # while set, every new job fails with it
        self._changes = changes
        self._waiting: deque[ChatJob[Any]] = deque()
        self._current: ChatJob[Any] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._current or self._waiting)

    def add(self, work: Callable[[], Awaitable[T]], *, urgent: bool = False) -> ChatJob[T]:
        """An urgent job goes first, and survives `drop`."""
        job = ChatJob(work, urgent=urgent)
        if self.problem:
            job.fail(self.problem)
        else:
            self._waiting.insert(0 if urgent else len(self._waiting), job)
            self._changes.announce()
        return job

    def drop(self, problem: Problem) -> None:
        for job in (self._current, *self._waiting):
            if job and not job.urgent:
                job.fail(problem)
        self._waiting = deque(job for job in self._waiting if job.urgent)

    async def run(self) -> None:
        while True:
            await self._changes.until(lambda: self._waiting)
            self._current = self._waiting.popleft()
            await self._current.run()
            self._current = None
            self._changes.announce()
