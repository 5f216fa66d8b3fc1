"""A transcript's rows as finished lines: with gutter, selection and background."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from dual_bridge.tui.look import look_of
from dual_bridge.tui.transcript.layout import Row
from dual_bridge.tui.transcript.lines import Line, plain

if TYPE_CHECKING:
    from dual_bridge.tui.transcript.view import Transcript

_NO_GUTTER = Segment(" ")
_EMPTY: Line = []


class Painter:
    """It makes one `Strip` for a row, and keeps only those in view.

    A `Strip` comes with seven caches, and a full garbage collection visits them all.
    """

    def __init__(self, view: "Transcript") -> None:
        self._view = view
        self._setting: object = None
        # By the identity of a row's line, which is kept so that its id is not reused.
        self._painted: dict[object, tuple[Line, Strip]] = {}

    def paint(self, rows: Sequence[Row], top: int, wanted: range) -> list[Strip]:
        view = self._view
        width, base, look = view.outer_size.width, view.rich_style, look_of(view.app)
        known = self._painted if (width, base) == self._setting else {}
        self._setting, self._painted = (width, base), {}
        selection, current = view.text_selection, view.current if view.has_focus else None
        pattern = view.sought and view.sought.pattern
        filters, background = view.get_line_filters(), view.background_colors[1]

        def painted(line: Line, gutter: Segment, span: tuple[int, int] | None) -> Strip:
            if span:
                line = _reversed(line, *span)
            elif pattern:
                for found in pattern.finditer(plain(line)):
                    line = _reversed(line, *found.span())
            line = list(
                Segment.apply_style(Segment.adjust_line_length([gutter, *line], width), base)
            )
            for line_filter in filters:
                line = line_filter.apply(line, background)
            return Strip(line, width)

        strips = []
        for y in wanted:
            line, gutter, span = _EMPTY, _NO_GUTTER, None
            if y < len(rows):
                message, block, line = rows[y]
                span = selection.get_span(top + y) if selection else None
                if message is current and block < len(message.blocks) - 1:
                    gutter = Segment("▌", message.colour(look))
            key = (id(line), gutter, span, pattern)
            if key not in known:
                known[key] = (line, painted(line, gutter, span))
            self._painted[key] = known[key]
            strips.append(known[key][1])
        return strips


def _reversed(line: Line, start: int, end: int) -> Line:
    text, strip = plain(line), Strip(line)
    left, right = cell_len(text[:start]), cell_len(text if end < 0 else text[:end])
    if left >= right:
        return line
    marked = strip.crop(left, right).apply_style(Style(reverse=True))
    return [*strip.crop(0, left), *marked, *strip.crop(right)]
