"""The difference between two texts, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Chinese and Japanese have no spaces, so each of their characters is a word.
_TOKEN = re.compile(r"[^\W\u3040-\u9fff]+|[ \t]+|.", re.DOTALL)
_MOST_TOKENS = 6000  # matching is quadratic, so longer texts are first matched by lines
_MOST_LINES = 20_000
_ALIKE = 0.3


class Change(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Change]:
    """The pieces that are not "added" make up `old`, and those not "removed" make up `new`."""
    changes: list[Change] = []
    removed = added = ""
    for before, after in _pairs(old, new):
        # A space that two rewritten phrases share would only cut them into confetti.
        if before != after or (removed and added and not before.strip(" ")):
            removed, added = removed + before, added + after
            continue
        changes += [Change("removed", removed), Change("added", added), Change("same", before)]
        removed = added = ""
    changes += [Change("removed", removed), Change("added", added)]
    return [change for change in changes if change.text]


def _pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    parts = [(old, new)]
    if max(len(_TOKEN.findall(text)) for text in (old, new)) > _MOST_TOKENS:
        parts = _matched(old.splitlines(True), new.splitlines(True), _MOST_LINES)
    for before, after in parts:
        if before == after:
            yield before, after
        else:
            yield from _matched(_TOKEN.findall(before), _TOKEN.findall(after), _MOST_TOKENS)


def _matched(old: list[str], new: list[str], most: int) -> list[tuple[str, str]]:
    if max(len(old), len(new)) > most:
        return [("".join(old), "".join(new))]
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [("".join(old[a:b]), "".join(new[c:d])) for _tag, a, b, c, d in steps]


def most_alike(text: str, others: Sequence[str]) -> int | None:
    """Which of `others` is another version of the text, by their share of common words."""
    words = set(re.findall(r"\w+", text))

    def likeness(index: int) -> float:
        theirs = set(re.findall(r"\w+", others[index]))
        return len(words & theirs) / max(1, len(words | theirs))

    best = max(range(len(others)), key=likeness, default=None)
    return best if best is not None and likeness(best) >= _ALIKE else None
