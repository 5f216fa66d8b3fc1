"""Whether a chat can take a message."""

from dual_bridge.core.errors import prompt as prompt_errors
from dual_bridge.core.errors import window as errors
from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.phrase import Problem
from dual_bridge.core.status import ChatState, ChatStatus

PASSING = (ChatState.UNKNOWN, ChatState.LOADING)
USABLE = (ChatState.READY, ChatState.GENERATING)


def why_unusable(status: ChatStatus) -> Problem | None:
    if status.state in USABLE:
        return None
    return status.problem or errors.NOT_READY(site=status.title)


def why_too_long(prompt: str, status: ChatStatus) -> Problem | None:
    length, limit = len(prompt), status.max_prompt_chars
    if limit and length > limit:
        return prompt_errors.OVER_SITE_LIMIT(length=length, site=status.title, limit=limit)
    if length > MAX_PROMPT_CHARS:
        return prompt_errors.OVER_OUR_LIMIT(length=length, limit=MAX_PROMPT_CHARS)
    return None
