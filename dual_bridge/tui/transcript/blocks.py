"""The unit of rendering: drawn when first seen, and of a guessed height until then."""

import re
from collections.abc import Callable
from functools import partial

from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dual_bridge.core.plain import printable
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.lines import Line, hang, wrap
from dual_bridge.tui.transcript.pieces import Piece, cut_markdown, cut_plain

Draw = Callable[[int, Look], list[Line]]


class Block:
    __slots__ = ("_chars", "_count", "_measured", "draw", "lines", "text")

    def __init__(self, draw: Draw, text: str = "") -> None:
        self.draw, self.text = draw, text
        self._count, self._chars = max(1, text.count("\n")), len(text)
        self._measured = (0, 0)  # a width, and the height at that width
        self.lines: list[Line] | None = None

    def height(self, width: int) -> int:
        at, height = self._measured
        return height if at == width else self._count + self._chars // width

    def render(self, width: int, look: Look) -> None:
        self.lines = self.draw(width, look)
        self._measured = (width, len(self.lines))


def _piece_lines(piece: Piece, quiet: bool, width: int, look: Look) -> list[Line]:
    # Terminals disagree on the width of a sign that is asked to be an emoji, which tears its row.
    text = printable(piece.text).replace("\N{VARIATION SELECTOR-16}", "")
    if piece.kind == "plain":
        style = look.quiet + Style(italic=True) if quiet else ""
        return wrap(Text(text.removesuffix("\n"), style), width)

    # The parser is slow to import, and an empty transcript does not need it.
    from dual_bridge.tui.transcript.code import code_label, code_lines
    from dual_bridge.tui.transcript.markdown import markdown_lines

    if piece.fence is None:
        lines = markdown_lines(printable(piece.head) + text, width, look)
    else:
        indent, language = piece.fence.indent, printable(piece.fence.language)
        if piece.kind == "fence":
            lines = code_label(language, width - indent, look)
        else:
            code = re.sub(rf"(?m)^ {{0,{indent}}}", "", text) if indent else text
            lines = code_lines(code, language, width - indent, look)
        if indent and lines:
            lines = hang(lines, Segment(" " * indent))
    return [[], *lines] if piece.gap else lines


class Body:
    """The blocks of a text that may grow or be rewritten. Unchanged ones keep their rendering."""

    def __init__(self, *, markdown: bool = False, quiet: bool = False) -> None:
        self._markdown, self._quiet = markdown, quiet
        self._text, self._live = "", False
        self._pieces: list[Piece] = []
        self._blocks: list[Block] = []

    def blocks(self, text: str, *, live: bool = False) -> list[Block]:
        if (text, live) == (self._text, self._live):
            return self._blocks
        # A half-written last line can still turn out to belong to the piece before it.
        grown = live == self._live and text.startswith(self._text)
        kept = max(0, len(self._pieces) - 2) if grown else 0
        resume = self._pieces[kept] if kept else None
        known = dict(zip(self._pieces[kept:], self._blocks[kept:], strict=True))
        cut = cut_markdown(text, resume, live=live) if self._markdown else cut_plain(text, resume)
        pieces = list(cut)
        self._pieces[kept:] = pieces
        self._blocks[kept:] = [known.get(piece) or self._block(piece) for piece in pieces]
        self._text, self._live = text, live
        return self._blocks

    def _block(self, piece: Piece) -> Block:
        return Block(partial(_piece_lines, piece, self._quiet), piece.text)
