"""One request on its way to an answer, shared by every caller who makes it."""

import math

import trio

from dual_bridge.core.phrase import Problem
from dual_bridge.provider.transcript import Transcript
from dual_bridge.provider.verdict import Served


class Job:
    def __init__(self, transcript: Transcript) -> None:
        self.site = transcript.site
        self.digest = transcript.digest
        self.scope = trio.CancelScope()  # cancelled when no caller is left
        self.callers = 0
        self.sent = False
        self.delivered = False
        self.result: Served | Problem | None = None
        self.ended_at = math.inf
        self._ended = trio.Event()

    def end(self, result: Served | Problem) -> None:
        if self.result is None:
            self.result, self.ended_at = result, trio.current_time()
            self._ended.set()

    def withdraw(self, problem: Problem) -> None:
        """The site took its answer back. No caller gets it from now on."""
        self.end(problem)
        self.result = problem

    async def wait(self) -> Served | Problem:
        await self._ended.wait()
        assert self.result is not None
        return self.result
