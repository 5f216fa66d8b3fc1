"""Deciding between the answers on screen."""

from dual_bridge.core.phrase import ErrorWording

NO_ANSWER = ErrorWording("NO_ANSWER", "There is no finished answer here yet. Ask something first.")
NEEDS_TWO_ANSWERS = ErrorWording(
    "NO_ANSWER", "This needs a finished answer from each chat. Ask both, or retry what failed."
)
NOTHING_TO_COMPARE = ErrorWording(
    "NO_ANSWER", "A diff needs two finished answers: one from each chat, or two from one."
)
STILL_ANSWERING = ErrorWording(
    "NO_ANSWER", "Window {window} is still answering. Wait for it, or press Stop."
)
ELSEWHERE = ErrorWording(
    "NO_ANSWER",
    "Window {window} is in another conversation now. Resume this one from the history first.",
)
