"""A yes-or-no question on the command line."""

import sys

# The y key of a Cyrillic layout types "н", which reads as "нет": it must not count as a yes.
_YES = ("y", "yes", "д", "да")


def agrees(question: str) -> bool | None:
    """None when the input ends with no answer."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        print(file=sys.stderr)
        return None
    return answer.strip().lower() in _YES
