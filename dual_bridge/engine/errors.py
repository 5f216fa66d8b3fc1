"""The engine's exceptions, and a name for any other."""

import logging

from dual_bridge.core.errors import window as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.turn import Turn

log = logging.getLogger("bridge")


class WindowError(BridgeError):
    """A problem that is one window's."""

    def __init__(self, problem: Problem, window: int, site: str) -> None:
        super().__init__(problem)
        self.window, self.site = window, site


class NotSent(BridgeError):
    """A run did not start, because a window was not ready. Each target has a failed turn."""

    def __init__(self, problem: Problem, turns: list[Turn]) -> None:
        super().__init__(problem)
        self.turns = turns


def problem_of(error: BaseException) -> Problem:
    """Name any failure. One that was not foreseen is logged with its traceback."""
    while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
        error = error.exceptions[0]
    if isinstance(error, BridgeError):
        return error.problem
    log.error("unexpected failure", exc_info=error)
    return errors.INTERNAL_ERROR(kind=type(error).__name__)
