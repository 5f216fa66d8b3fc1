"""Questions on the command line."""

import sys

# The y key of a Cyrillic layout types "н", which reads as "нет": it must not count as a yes.
_YES = ("y", "yes", "д", "да")


def answer_to(question: str) -> str | None:
    """The line typed, in lower case. None when the input ends with no answer."""
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        print(file=sys.stderr)
        return None
    return answer.strip().lower()


def agrees(question: str) -> bool | None:
    answer = answer_to(f"{question} [y/N]")
    return None if answer is None else answer in _YES
