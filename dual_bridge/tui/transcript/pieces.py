"""Cut a text into pieces of bounded size that can be rendered alone.

A growing answer is cut again only from its last pieces, so an update costs the same however
long the answer already is.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

MAX_LINES = 40
MAX_CHARS = 3000
# Code is highlighted a piece at a time: short ones while it grows, long ones once it is whole.
LIVE_CODE_LINES = 10
FINAL_CODE_LINES = 120

_LINE = re.compile(rf"[^\n]{{0,{MAX_CHARS}}}\n|[^\n]{{1,{MAX_CHARS}}}")
_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) ")
_TABLE_HEAD = re.compile(r"[^\n]*\|[^\n]*\n[ |:]*-[-|: ]*\n")


class Fence(NamedTuple):
    indent: int
    marker: str
    language: str

    def closed_by(self, line: str) -> bool:
        bare = line.strip()
        indent = len(line) - len(line.lstrip())
        return (
            bare.startswith(self.marker)
            and not bare.strip(self.marker[0])
            and indent < self.indent + 4
        )


class Piece(NamedTuple):
    """`gap` asks for a blank line above; `head` is the header of a table that goes on here."""

    kind: Literal["plain", "prose", "fence", "code"]
    text: str
    start: int
    gap: bool = False
    fence: Fence | None = None
    head: str = ""


def _fence_at(line: str) -> Fence | None:
    match = _FENCE.match(line)
    return Fence(len(match[1]), match[2], match[3]) if match else None


def cut_plain(text: str, resume: Piece | None = None) -> Iterator[Piece]:
    start, lines = resume.start if resume else 0, 0
    for line in _LINE.finditer(text, start):
        lines += 1
        if lines >= LIVE_CODE_LINES or line.end() - start >= MAX_CHARS:
            yield Piece("plain", text[start : line.end()], start)
            start, lines = line.end(), 0
    if lines:
        yield Piece("plain", text[start:], start)


def cut_markdown(text: str, resume: Piece | None = None, *, live: bool) -> Iterator[Piece]:
    """The pieces of `text`; with `resume`, that piece anew and all that follow it."""
    at, gap, head = (resume.start, resume.gap, resume.head) if resume else (0, False, "")
    fence = resume.fence if resume and resume.kind == "code" else None
    while at < len(text):
        if fence:
            end, after = _end_of_code(text, at, fence, live)
            if end > at:
                yield Piece("code", text[at:end], at, fence=fence)
            if after > end:
                fence, gap = None, True
            at = after
            continue
        line = next(_LINE.finditer(text, at))
        if not line[0].strip():
            at, gap, head = line.end(), at > 0, ""
        elif (opened := _fence_at(line[0])) and opened.indent < 4:
            yield Piece("fence", line[0], at, gap=at > 0, fence=opened)
            at, fence, head = line.end(), opened, ""
        else:
            end, full = _end_of_prose(text, at)
            yield Piece("prose", text[at:end], at, gap=gap, head=head)
            table = _TABLE_HEAD.match(text, at, end) if full else None
            head = (head or (table[0] if table else "")) if full else ""
            at, gap = end, False


def _end_of_code(text: str, start: int, fence: Fence, live: bool) -> tuple[int, int]:
    """Where this piece of code ends, and where the next piece starts."""
    size = LIVE_CODE_LINES if live else FINAL_CODE_LINES
    blank = False
    for count, line in enumerate(_LINE.finditer(text, start)):
        if fence.closed_by(line[0]):
            return line.start(), line.end()
        # A new top-level statement is where a lexer best starts afresh.
        fresh = blank and line[0][fence.indent : fence.indent + 1].strip()
        if count >= (size if fresh else 2 * size) or line.start() - start >= 100 * size:
            return line.start(), line.start()
        blank = not line[0].strip()
    return len(text), len(text)


def _end_of_prose(text: str, start: int) -> tuple[int, bool]:
    """Where this block or list item ends, and whether it was cut only for its size."""
    listed = bool(_ITEM.match(text, start))
    end, nested = start, None
    for count, line in enumerate(_LINE.finditer(text, start)):
        if not line[0].strip():
            continue
        if nested:
            nested = None if nested.closed_by(line[0]) else nested
            if end - start >= 10 * MAX_CHARS:
                return end, True
        elif count:
            opened = _fence_at(line[0])
            if opened and opened.indent < 4:
                return end, False
            after_blank = end < line.start()
            if not line[0][0].isspace() and (after_blank or (listed and _ITEM.match(line[0]))):
                return end, False
            if count >= MAX_LINES or end - start >= MAX_CHARS:
                return end, True
            nested = opened
        end = line.end()
    return end, False
