"""A transcript's rows as finished lines: with gutter, selection and background."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from dual_bridge.tui.look import look_of
from dual_bridge.tui.transcript.layout import Row

if TYPE_CHECKING:
    from dual_bridge.tui.transcript.view import Transcript

_KEPT_LINES = 500
_NO_GUTTER = Segment(" ")
_EMPTY = Strip([])


class Painter:
    def __init__(self, view: "Transcript") -> None:
        self._view = view
        self._setting: object = None
        # By the identity of a row's strip, which is kept so that its id is not reused.
        self._painted: dict[object, tuple[Strip, Strip]] = {}

    def paint(self, rows: Sequence[Row], top: int, wanted: range) -> list[Strip]:
        view = self._view
        width, base, look = view.outer_size.width, view.rich_style, look_of(view.app)
        if (width, base) != self._setting or len(self._painted) > _KEPT_LINES:
            self._setting, self._painted = (width, base), {}
        selection, current = view.text_selection, view.current if view.has_focus else None
        pattern = view.sought and view.sought.pattern

        lines = []
        for y in wanted:
            strip, gutter, span = _EMPTY, _NO_GUTTER, None
            if y < len(rows):
                message, block, strip = rows[y]
                span = selection.get_span(top + y) if selection else None
                if message is current and block < len(message.blocks) - 1:
                    gutter = Segment("▌", message.colour(look))
            key = (id(strip), gutter, span, pattern)
            if key not in self._painted:
                text = _reversed(strip, *span) if span else strip
                for found in pattern.finditer(strip.text) if pattern and not span else ():
                    text = _reversed(text, *found.span())
                line = Strip([gutter, *text]).adjust_cell_length(width).apply_style(base)
                for line_filter in view.get_line_filters():
                    line = line.apply_filter(line_filter, view.background_colors[1])
                self._painted[key] = (strip, line)
            lines.append(self._painted[key][1])
        return lines


def _reversed(strip: Strip, start: int, end: int) -> Strip:
    text = strip.text
    left, right = cell_len(text[:start]), cell_len(text if end < 0 else text[:end])
    if left >= right:
        return strip
    marked = strip.crop(left, right).apply_style(Style(reverse=True))
    return Strip.join([strip.crop(0, left), marked, strip.crop(right)])
