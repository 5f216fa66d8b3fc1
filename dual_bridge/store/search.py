"""Finding any substring, in any script and letter case, newest first."""

import bisect
import heapq
import itertools
import sqlite3
import unicodedata
from collections.abc import Iterator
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
_COLUMNS = 'seq, id, conversation_id, "window", site, created_at, prompt, text, reasoning'


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    return _composed(text).casefold().replace("\0", " ")  # the tokenizer stops at NUL


def searchable(prompt: str, text: str, reasoning: str) -> str:
    """What the index holds of a turn. To change it takes a migration that rebuilds the index."""
    return fold(f"{prompt}\n{text}\n{reasoning}")


def search(db: sqlite3.Connection, query: str, limit: int) -> list[Hit]:
    needle = fold(well_formed(query))
    if not needle.strip():
        return []
    unfinished = db.execute(
        f"SELECT {_COLUMNS} FROM turns INDEXED BY turns_unfinished WHERE owner IS NOT NULL"
    ).fetchall()
    with closing(_ended(db, needle)) as ended:

        def newest_first(row: sqlite3.Row) -> int:
            return -int(row["seq"])

        rows = heapq.merge(sorted(unfinished, key=newest_first), ended, key=newest_first)
        return list(itertools.islice((hit for row in rows for hit in _hits(row, needle)), limit))


def _ended(db: sqlite3.Connection, needle: str) -> sqlite3.Cursor:
    """The ended turns that may hold `needle`."""
    if len(needle) >= _TRIGRAM:
        starts = range(_PHRASE_CHARS, min(len(needle), _INDEXED_CHARS), _TRIGRAM)
        rest = {needle[: start + _TRIGRAM][-_TRIGRAM:] for start in starts}
        terms = (term.replace('"', '""') for term in (needle[:_PHRASE_CHARS], *rest))
        return db.execute(
            f"SELECT {_COLUMNS} FROM search JOIN turns ON seq = search.rowid"
            " WHERE search MATCH ? ORDER BY search.rowid DESC",
            (" AND ".join(f'"{term}"' for term in terms),),
        )
    # Too short for the index. Chinese has one spelling, so SQLite can sift it by itself.
    one_spelling = all(unicodedata.name(char, "").startswith("CJK UNIFIED") for char in needle)
    return db.execute(
        f"SELECT {_COLUMNS} FROM turns WHERE owner IS NULL"
        " AND (instr(prompt, ?) OR instr(text, ?) OR instr(reasoning, ?)) ORDER BY seq DESC",
        [needle if one_spelling else ""] * 3,
    )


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
