"""Joining a resumed stream to the text before it.

The request names no offset, and whether the reply repeats the answer or carries on is not
established. So both are recognised, and whatever fits neither for certain is refused.
"""

from dual_bridge.sites.qwen.phases import Phases

_TOO_LONG_FOR_CHANCE = 24
_OVERLAP_CHARS = 2000
_TOKEN_SLACK = 12  # the count runs a little ahead of the text


def _skips(count_before: int | None, after: Phases) -> bool:
    if count_before is None or after.first_count is None:
        return False
    return after.first_count - count_before > len(after.first_piece) * 2 + _TOKEN_SLACK


def starts_at_the_top(after: Phases, announced: bool) -> bool:
    return announced and not _skips(after.thought_count, after)


def rejoin(before: str, count: int | None, after: Phases, announced: bool) -> str | None:
    """The whole text; None where it could be doubled or have a hole."""
    text = str(after.text)
    if not before:
        return text if not _skips(after.thought_count, after) or announced else None
    step = None if count is None or after.first_count is None else after.first_count - count
    if text.startswith(before):
        replayed = announced or (step is not None and step <= 0)
        return text if replayed or len(before) >= _TOO_LONG_FOR_CHANCE else None
    if before.startswith(text) or (step or 0) < 0 or _skips(count, after):
        return None
    if not step:
        starts = range(
            max(0, len(before) - _OVERLAP_CHARS), len(before) - len(after.first_piece) + 1
        )
        if announced or any(text.startswith(before[start:]) for start in starts):
            return None
    return before + text
