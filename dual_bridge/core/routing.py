"""Which windows a typed line is for. Only the person's own input is ever routed."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from dual_bridge.core.errors import prompt as errors
from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.phrase import Problem, UsageError

Direction = Literal["both", "1to2", "2to1"]  # of a relay
PAIR = (1, 2)

_PREFIX = re.compile(r"(?P<escapes>\\*)-(?P<window>[1-9][0-9]?)(?: |\r?\n|\Z)")


class Routed(NamedTuple):
    targets: tuple[int, ...]
    text: str


def _route(text: str, windows: Sequence[int]) -> Routed:
    match = _PREFIX.match(text)
    if not match or int(match["window"]) not in windows:
        return Routed(tuple(windows), text)
    if match["escapes"]:
        return Routed(tuple(windows), text[1:])
    return Routed((int(match["window"]),), text[match.end() :])


def targets_of(text: str, windows: Sequence[int] = PAIR) -> tuple[int, ...]:
    """Where a line that is still being typed would go."""
    return _route(text, windows).targets


def parse_input(text: str, windows: Sequence[int] = PAIR) -> Routed:
    """Take the prefix off a line. UsageError if what is left cannot be sent."""
    routed = _route(text, windows)
    if text.strip() and not routed.text.strip():
        raise UsageError(errors.PREFIX_ALONE(window=routed.targets[0]))
    check_prompt(routed.text)
    return routed


def check_prompt(text: str) -> None:
    if is_blank(text):
        raise UsageError(errors.EMPTY_PROMPT())
    if problem := length_problem(text):
        raise UsageError(problem)


def page_length(text: str) -> int:
    """In UTF-16 units, as a site's page counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def length_problem(text: str, site: str = "", limit: int | None = None) -> Problem | None:
    """Why a text is too long."""
    if limit and (length := page_length(text)) > limit:
        return errors.OVER_SITE_LIMIT(length=length, site=site, limit=limit)
    if len(text) > MAX_PROMPT_CHARS:
        return errors.OVER_OUR_LIMIT(length=len(text), limit=MAX_PROMPT_CHARS)
    return None


def is_blank(text: str) -> bool:
    """Nothing but white space and characters of no width."""
    return not re.search(r"[^\s\u200b-\u200d\u2060\ufeff]", text)
