"""The queue of all that is done to one chat: one thing at a time, and Stop before the rest."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

import trio

from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.engine.hub import Hub, problem_of

T = TypeVar("T")
Job = Callable[[], Awaitable[None]]


class Lane:
    """Since a Stop waits its turn here too, it can never hit the send that follows it."""

    def __init__(self, hub: Hub, press_stop: Job) -> None:
        self.closed: Problem | None = None
        self._hub = hub
        self._press_stop = press_stop
        self._jobs: deque[Job] = deque()
        self._current: Job | None = None

    @property
    def busy(self) -> bool:
        return not self.closed and bool(self._current or self._jobs)

    @property
    def stopping(self) -> bool:
        return self._press_stop in (self._current, *self._jobs)

    def add(self, job: Job) -> None:
        if not self.closed:
            self._jobs.append(job)
            self._hub.wake()

    def stop_first(self) -> None:
        if not self.closed and self._press_stop not in self._jobs:
            self._jobs.appendleft(self._press_stop)
            self._hub.wake()

    def call(self, work: Callable[[], Awaitable[T]]) -> Callable[[], Awaitable[T]]:
        """Queue it now. The result waits for it, and raises BridgeError."""
        results: list[T] = []
        problems: list[Problem] = []

        async def job() -> None:
            try:
                results.append(await work())
            except Exception as error:
                problems.append(problem_of(error))

        async def result() -> T:
            await self._hub.until(lambda: results or problems or self.closed)
            if not results:
                raise BridgeError(next(filter(None, (*problems, self.closed))))
            return results[0]

        self.add(job)
        return result

    def close(self, why: Problem) -> None:
        """Drop all that waits, but a Stop."""
        self.closed = why
        self._jobs = deque(job for job in self._jobs if job is self._press_stop)
        self._hub.wake()

    async def run(self, chat_scope: trio.CancelScope) -> None:
        """Once closed and empty, it ends the chat."""
        while self._jobs or not self.closed:
            await self._hub.until(lambda: self._jobs or self.closed)
            if self._jobs:
                self._current = self._jobs.popleft()
                await self._current()
                self._current = None
                self._hub.wake()
        chat_scope.cancel()
