"""One request's turns on the site: its prompt, and corrections if the answer cannot be used."""

import dataclasses
import math
from collections.abc import Awaitable, Callable

import trio

from dual_bridge.core.notes import serve as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import TurnHandle
from dual_bridge.provider.transcript import Transcript
from dual_bridge.provider.verdict import Reask, Served, judge, runs_away

MAX_REASKS = 2
_RUNAWAY_CHECK_S = 0.5  # each check reads the whole answer again

Ask = Callable[[Prompt], Awaitable[TurnHandle]]


async def converse(ask: Ask, prompt: Prompt, transcript: Transcript) -> Served | Problem:
    """Cancelling it stops the turn."""
    result = await _follow(await ask(prompt), transcript)
    for _ in range(MAX_REASKS):
        if not isinstance(result, Reask):
            break
        correction = Prompt(text=result.prompt, options=prompt.options)
        result = await _follow(await ask(correction), transcript)
        if isinstance(result, Served):
            return dataclasses.replace(result, notes=(*result.notes, notes.ASKED_AGAIN()))
    return result.problem if isinstance(result, Reask) else result


async def _follow(handle: TurnHandle, transcript: Transcript) -> Served | Reask | Problem:
    try:
        while not handle.ended and not runs_away(handle.turn.answer, transcript.tools):
            with trio.move_on_after(_RUNAWAY_CHECK_S if transcript.tools.callable else math.inf):
                await handle.wait()
        cut_off = not handle.ended
    finally:
        handle.stop()
    return judge(handle.turn.outcome, transcript, cut_off=cut_off)
