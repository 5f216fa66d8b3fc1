"""One request on its way to an answer, shared by every caller who makes it."""

import math
from dataclasses import dataclass

import trio

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.turn import Turn, TurnState
from dual_bridge.engine.provider.transcript import Transcript


@dataclass(frozen=True)
class Served:
    """A final, confirmed answer. `model` is what the site says wrote it."""

    text: str
    model: str | None
    notes: tuple[Note, ...]


def result_of(turn: Turn) -> Served | Problem:
    if turn.state is TurnState.STOPPED:
        return errors.ABANDONED()
    if turn.state is not TurnState.COMPLETED or not turn.confirmed:
        return turn.error or errors.UNCONFIRMED()
    return (
        Served(turn.answer.text, turn.answer.model, turn.notes)
        if turn.answer.text.strip()
        else errors.NO_TEXT()
    )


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

    async def wait(self) -> Served | Problem:
        await self._ended.wait()
        assert self.result is not None
        return self.result
