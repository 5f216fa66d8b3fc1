"""The one exception that reading traffic raises, and the limits that raise it."""

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.limits import MAX_ANSWER_CHARS, MAX_FRAME_BYTES, MAX_NESTING
from dual_bridge.core.phrase import BridgeError, Problem


class Unreadable(BridgeError):
    def __init__(self, problem: Problem | None = None) -> None:
        super().__init__(problem or errors.STREAM_PARSE_ERROR())


class Gap(Unreadable):
    def __init__(self) -> None:
        super().__init__(errors.STREAM_GAP())


class TooDeep(Unreadable):
    def __init__(self) -> None:
        super().__init__(errors.NESTED_TOO_DEEP(limit=MAX_NESTING))


def check_frame(size: int) -> None:
    if size > MAX_FRAME_BYTES:
        raise Unreadable(errors.FRAME_TOO_LARGE(limit=MAX_FRAME_BYTES >> 20))


def check_answer(length: int) -> None:
    if length > MAX_ANSWER_CHARS:
        raise Unreadable(errors.ANSWER_TOO_LONG(limit=f"{MAX_ANSWER_CHARS:,}"))
