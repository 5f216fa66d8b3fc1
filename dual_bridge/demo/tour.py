"""The scripted answers of the demo's tour. Any other prompt gets the mock's usual example."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.deciding import CHECK_STEP, DISAGREEMENTS_STEP, TASKS
from dual_bridge.core.tour import QUESTION
from dual_bridge.demo.mocks import Prompt, Reply, demo_reply
from dual_bridge.i18n import N_, _, set_language

_ANSWERS = (
    N_(
        "**Postgres.** A job commits together with the data that caused it, so none is lost or "
        "runs too early. Workers claim one with:\n\n"
        "```sql\nSELECT id FROM jobs ORDER BY id\nLIMIT 1 FOR UPDATE SKIP LOCKED;\n```"
    ),
    N_(
        "**Redis.** Workers block on a stream instead of polling, and the queue's churn stays out "
        "of your main database.\n\n"
        "- Mature libraries bring retries and schedules.\n- A job table bloats with dead rows.\n"
        "- You can scale the two apart."
    ),
)
_CHECKS = (
    N_(
        "It misses the double write: a crash between the commit and the push to Redis loses the "
        "job. It is right about bloat, which I left out."
    ),
    N_(
        "I agree about the double write. But that query keeps a transaction open for the whole "
        "job, which holds back vacuum. Use a lease."
    ),
)
_DISAGREEMENTS = N_(
    "1. **Where to start.** One of us puts consistency first, the other isolation from the main "
    "database. Whether a lost job is tolerable settles it.\n"
    "2. **When a job table stops coping.** Only a load test on your hardware settles it."
)
_MERGED = N_(
    "**Start in Postgres**, and add Redis only when you have measured the need.\n\n"
    "| risk | what to do |\n|---|---|\n"
    "| A job is lost between two systems | Insert it in the same transaction as its data |\n"
    "| Long transactions hold back vacuum | Claim with `SKIP LOCKED`, set a lease, commit |\n"
    "| The queue outgrows the database | Keep the table as an outbox, and feed Redis from it |\n\n"
    "**Still disputed:** the load at which to move. Test it on your own hardware."
)


class _Script(NamedTuple):
    question: str
    answers: list[str]
    checks: list[str]
    by_step: dict[str, str]


def _script(language: str) -> _Script:
    set_language(language)
    by_step = {MERGE_STEP: _(_MERGED), DISAGREEMENTS_STEP: _(_DISAGREEMENTS)}
    return _Script(_(QUESTION), [*map(_, _ANSWERS)], [*map(_, _CHECKS)], by_step)


def answerer(title: str, sides: Sequence[int]) -> Callable[[Prompt], Reply]:
    """`sides` are the positions that this site takes: both, if it is in both windows."""
    side, scripts = itertools.cycle(sides), [_script(language) for language in ("ru", "en")]

    def answer(prompt: Prompt) -> Reply:
        script = next((each for each in scripts if each.question in prompt.text), None)
        text = _ranking(prompt.text) or (script and _scripted(script, prompt.text, side))
        return Reply(text, chunk=10, pace=0.04) if text else demo_reply(title, prompt.text)

    return answer


def _ranking(prompt: str) -> str | None:
    if asked := re.search(r"word RANKING .* the letters ([A-J, ]+), ordered.*\Z", prompt):
        order = ", ".join(sorted(asked[1].split(", ")))
        return f"I am a **mock**, so I rank by the alphabet.\n\nRANKING: {order}"
    return None


def _scripted(script: _Script, prompt: str, side: Iterator[int]) -> str | None:
    if prompt.strip() == script.question:
        return script.answers[next(side) % len(script.answers)]
    for step, text in script.by_step.items():
        if TASKS[step] in prompt:
            return text
    for answer, check in zip(reversed(script.answers), script.checks, strict=True):
        if TASKS[CHECK_STEP] in prompt and answer.partition("\n")[0] in prompt:
            return check
    return None
