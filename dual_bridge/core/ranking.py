"""A council's rankings: reading one from a review, and counting them."""

import re
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

_HEADING = re.compile(r"^[\W_]*(?:final )?ranking[*_ ]*[:：]", re.IGNORECASE | re.MULTILINE)
_LETTER = re.compile(r"(?<![A-Za-z])[A-Z](?![A-Za-z])")


class Standing(NamedTuple):
    letter: str
    places: tuple[int, ...]  # one from each ranking that holds it; 1 is the best

    @property
    def mean(self) -> float | None:
        return fmean(self.places) if self.places else None


def read_ranking(review: str, letters: Collection[str]) -> list[str] | None:
    """The letters after the last `RANKING:`, on its line or in a list below it, best first.

    None unless each of `letters` is there once, with no tie. Any other letter is left out.
    """
    *before, tail = _HEADING.split(review)
    line, *below = tail.splitlines() or [""]
    if not before or "=" in line:
        return None
    named = _LETTER.findall(line) or [m[0] for each in below if (m := _LETTER.search(each))]
    order = [letter for letter in named if letter in letters]
    return order if sorted(order) == sorted(letters) else None


def tally(letters: Iterable[str], rankings: Sequence[Sequence[str]]) -> list[Standing]:
    """By mean place, since nobody ranks their own answer and a ranking may be missing."""
    standings = (
        Standing(letter, tuple(sorted(r.index(letter) + 1 for r in rankings if letter in r)))
        for letter in letters
    )
    return sorted(standings, key=lambda each: (each.mean is None, each.mean, each.letter))
