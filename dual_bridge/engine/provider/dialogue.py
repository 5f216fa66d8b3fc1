"""One request's turns on the site: its prompt, and corrections if the answer cannot be used."""

import dataclasses
from collections.abc import Awaitable, Callable

from dual_bridge.core.notes import serve as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine.provider.verdict import Reask, Served

MAX_REASKS = 2


async def converse(
    ask: Callable[[Prompt], Awaitable[Served | Reask | Problem]], prompt: Prompt
) -> Served | Problem:
    result = await ask(prompt)
    for _ in range(MAX_REASKS):
        if not isinstance(result, Reask):
            break
        result = await ask(Prompt(text=result.prompt, options=prompt.options))
        if isinstance(result, Served):
            return dataclasses.replace(result, notes=(*result.notes, notes.ASKED_AGAIN()))
    return result.problem if isinstance(result, Reask) else result
