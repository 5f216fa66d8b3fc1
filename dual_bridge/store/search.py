"""Finding text in any script and letter case: the exact phrase, then its words in any order."""

import bisect
import heapq
import itertools
import sqlite3
import unicodedata
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import get_args

from dual_bridge.core.plain import well_formed
from dual_bridge.store.records import Hit, Part

CONTEXT = 60
_TRIGRAM = 3
# Matching a phrase costs by its length, so only a query's start is looked up as one, and the
# rest as loose trigrams. Every candidate is then checked for the whole.
_PHRASE_CHARS = 16
_INDEXED_CHARS = 200
_INDEXED_WORDS = 16
_COLUMNS = 'seq, id, conversation_id, "window", site, created_at, prompt, text, reasoning'


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    return _composed(text).casefold().replace("\0", " ")  # the tokenizer stops at NUL


def searchable(prompt: str, text: str, reasoning: str) -> str:
    """What the index holds of a turn. To change it takes a migration that rebuilds the index."""
    return fold(f"{prompt}\n{text}\n{reasoning}")


def words_of(query: str) -> list[str]:
    return list(dict.fromkeys(fold(well_formed(query)).split()))


def search(db: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    """Newest first, among the exact matches and again among the others."""
    phrase, words = fold(well_formed(query)), words_of(query)
    if not words:
        return []
    with closing(_candidates(db, [phrase])) as rows:
        hits = list(itertools.islice((hit for row in rows for hit in _hits(row, phrase)), limit))
    if len(hits) < limit and words != [phrase]:
        exact = {hit.turn_id for hit in hits}
        with closing(_candidates(db, words)) as rows:
            others = (_scattered(row, words) for row in rows if row["id"] not in exact)
            hits += itertools.islice(filter(None, others), limit - len(hits))
    return hits


def _candidates(
    db: sqlite3.Connection, needles: Sequence[str]
) -> Generator[sqlite3.Row, None, None]:
    def newest_first(row: sqlite3.Row) -> int:
        return -int(row["seq"])

    unfinished = db.execute(
        f"SELECT {_COLUMNS} FROM turns INDEXED BY turns_unfinished WHERE owner IS NOT NULL"
    ).fetchall()
    with closing(_ended(db, needles)) as ended:
        yield from heapq.merge(sorted(unfinished, key=newest_first), ended, key=newest_first)


def _ended(db: sqlite3.Connection, needles: Sequence[str]) -> sqlite3.Cursor:
    """The ended turns that may hold all of `needles`."""
    longest = sorted(needles, key=len, reverse=True)[:_INDEXED_WORDS]
    terms = [term for needle in longest for term in _terms(needle)]
    # Chinese has one spelling, so SQLite can sift by a word that is too short for the index.
    chinese = next((needle for needle in reversed(longest) if _is_chinese(needle)), "")
    holds = "(instr(prompt, :word) OR instr(text, :word) OR instr(reasoning, :word))"
    if terms:
        return db.execute(
            f"SELECT {_COLUMNS} FROM search JOIN turns ON seq = search.rowid"
            f" WHERE search MATCH :terms AND {holds} ORDER BY search.rowid DESC",
            {"terms": " AND ".join(terms), "word": chinese if len(chinese) < _TRIGRAM else ""},
        )
    query = f"SELECT {_COLUMNS} FROM turns WHERE owner IS NULL AND {holds} ORDER BY seq DESC"
    return db.execute(query, {"word": chinese})


def _terms(needle: str) -> list[str]:
    if len(needle) < _TRIGRAM:
        return []
    starts = range(_PHRASE_CHARS, min(len(needle), _INDEXED_CHARS), _TRIGRAM)
    rest = {needle[: start + _TRIGRAM][-_TRIGRAM:] for start in starts}
    return ['"' + term.replace('"', '""') + '"' for term in (needle[:_PHRASE_CHARS], *rest)]


def _is_chinese(text: str) -> bool:
    return all(unicodedata.name(char, "").startswith("CJK UNIFIED") for char in text)


def _scattered(row: sqlite3.Row, words: Sequence[str]) -> Hit | None:
    """A turn with all the words, shown at the longest, in the part that has the most."""
    folded = {part: fold(row[part]) for part in get_args(Part)}
    if not all(any(word in text for text in folded.values()) for word in words):
        return None
    hits = _hits(row, max(words, key=len))
    return max(hits, key=lambda hit: sum(word in folded[hit.part] for word in words))


def _hits(row: sqlite3.Row, needle: str) -> Iterator[Hit]:
    for part in get_args(Part):
        folded = fold(row[part])
        if (at := folded.find(needle)) < 0:
            continue
        text, start, end = _composed(row[part]), at, at + len(needle)
        if len(folded) != len(text):  # folding lengthens some letters: ß becomes ss
            ends = list(itertools.accumulate(len(char.casefold()) for char in text[:end]))
            start, end = bisect.bisect_right(ends, start), bisect.bisect_left(ends, end) + 1
        yield Hit(
            conversation_id=row["conversation_id"],
            turn_id=row["id"],
            window=row["window"],
            site=row["site"],
            part=part,
            time=row["created_at"],
            before=("…" if start > CONTEXT else "") + text[max(0, start - CONTEXT) : start],
            match=text[start:end],
            after=text[end : end + CONTEXT] + ("…" if end + CONTEXT < len(text) else ""),
        )
