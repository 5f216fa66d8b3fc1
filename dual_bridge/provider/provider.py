"""Requests queue per site, and a client's retry never reaches the site.

A request that is identical to a running one joins it. One identical to a recent failure gets that
failure, and one identical to an answer that reached no caller gets that answer.
"""

import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import trio

from dual_bridge.config.config import Config
from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.engine import OpenChats, open_bridge, problem_of
from dual_bridge.provider.job import Job
from dual_bridge.provider.own_tab import OwnTab
from dual_bridge.provider.state import State
from dual_bridge.provider.transcript import Transcript
from dual_bridge.provider.verdict import Served

# A failure that came before the send is cheap to try again, once the person has mended its cause.
UNSENT_MEMORY_S = 10
MAX_REMEMBERED = 1000
CLOSING_S = 2

Report = Callable[[Job], None]


class _Line:
    """One site's queue. Its head is the request that is being answered."""

    def __init__(self, tab: OwnTab, report: Report) -> None:
        self.tab = tab
        self.queue: deque[tuple[Job, Transcript]] = deque()
        self._report = report
        self._joined = trio.Event()

    def add(self, job: Job, transcript: Transcript) -> None:
        self.queue.append((job, transcript))
        self._joined.set()

    def withdraw(self, job: Job) -> None:
        job.scope.cancel()
        for waiting in list(self.queue)[1:]:
            if waiting[0] is job:
                self.queue.remove(waiting)
                job.end(errors.ABANDONED())

    async def run(self) -> None:
        while True:
            await self._next()
            try:
                async with self.tab.opened():
                    await self._answer()
                    await self._next()
                    while not self.tab.lost:
                        await self._answer()
                        await self._next()
            except Exception as error:  # the session itself failed; the next request gets a new one
                problem = problem_of(error)
                if self.queue:
                    self._finish(problem)

    async def _next(self) -> None:
        while not self.queue:
            self._joined = trio.Event()
            await self._joined.wait()

    async def _answer(self) -> None:
        job, transcript = self.queue[0]
        result: Served | Problem = errors.ABANDONED()
        with job.scope:
            try:
                await trio.lowlevel.checkpoint()
                result = await self.tab.answer(job, transcript)
            except Exception as error:
                result = problem_of(error)
        self._finish(result)

    def _finish(self, result: Served | Problem) -> None:
        job, _ = self.queue.popleft()
        job.end(result)
        self._report(job)


class Provider:
    def __init__(self, config: Config, lines: dict[str, _Line]) -> None:
        self._settings = config.settings.serve
        self._lines = lines
        self._jobs: dict[str, Job] = {}
        self._closed = False
        self._admitting = trio.StrictFIFOLock()  # keeps the order of arrival

    @asynccontextmanager
    async def ask(self, transcript: Transcript, *, retry: bool = False) -> AsyncIterator[Job]:
        """Be a caller of this request until the block ends. BridgeError if it is not taken.

        `retry` is the client's own word that it has made this request before.
        """
        line = self._lines[transcript.site]
        async with self._admitting:
            job = await self._known(transcript.digest, retry) or await self._admit(line, transcript)
            job.callers += 1
            job.scope.deadline = math.inf
        try:
            yield job
        finally:
            job.callers -= 1
            if job.callers == 0 and job.result is None:
                if job.sent:
                    job.scope.deadline = trio.current_time() + self._settings.disconnect_grace_s
                else:
                    line.withdraw(job)

    def close(self) -> None:
        """Give every caller an error, and stop what the sites are generating."""
        self._closed = True
        for job in self._jobs.values():
            job.end(errors.CLOSING())
            job.scope.cancel()

    async def _known(self, digest: str, retry: bool) -> Job | None:
        job = self._jobs.get(digest)
        if job and job.result is None and job.scope.cancel_called:
            await job.wait()  # it is being stopped, and only its end tells whether it was sent
        if job is None or self._expired(job):
            return None
        # The same question asked again on purpose deserves a new answer.
        asked_anew = isinstance(job.result, Served) and job.delivered and not retry
        return None if asked_anew else job

    async def _admit(self, line: _Line, transcript: Transcript) -> Job:
        await line.tab.plan(transcript)  # so that "too long" can still be an HTTP status
        if self._closed:
            raise BridgeError(errors.CLOSING())
        if len(line.queue) > self._settings.queue:
            raise BridgeError(errors.QUEUE_FULL())
        ended = [job for job in self._jobs.values() if job.result is not None]
        for age, old in enumerate(reversed(ended)):
            if age >= MAX_REMEMBERED or self._expired(old):
                del self._jobs[old.digest]
        job = self._jobs[transcript.digest] = Job(transcript)
        line.add(job, transcript)
        return job

    def _expired(self, job: Job) -> bool:
        memory = self._settings.failure_memory_s
        if not job.sent:
            memory = 0 if job.scope.cancel_called else min(memory, UNSENT_MEMORY_S)
        return trio.current_time() >= job.ended_at + memory


@asynccontextmanager
async def open_provider(
    config: Config, sites: Sequence[str], report: Report, chats: OpenChats | None = None
) -> AsyncIterator[Provider]:
    """No tab is opened before its site's first request. `report` hears of each one's end."""
    state = State(config.paths)
    async with open_bridge(config, chats=chats) as bridge, trio.open_nursery() as nursery:
        lines = {site: _Line(OwnTab(site, bridge, state), report) for site in sites}
        for line in lines.values():
            nursery.start_soon(line.run)
        provider = Provider(config, lines)
        yield provider
        provider.close()
        with trio.move_on_after(CLOSING_S):
            for line in lines.values():
                await line.tab.come_to_rest()
        nursery.cancel_scope.cancel()
