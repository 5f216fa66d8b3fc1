"""Styled text as lines of a given width."""

import io
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

Line = list[Segment]

CONSOLE = Console(file=io.StringIO(), markup=False, emoji=False, highlight=False, width=200)
TAB_SIZE = 4


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line)


def wrap(text: Text, width: int) -> list[Line]:
    lines = text.wrap(CONSOLE, max(width, 2), overflow="fold", tab_size=TAB_SIZE)
    return [list(Segment.apply_style(_segments(line), _base(line))) for line in lines]


def _segments(line: Text) -> Iterable[Segment]:
    return (segment for segment in line.render(CONSOLE) if segment.text)


def _base(line: Text) -> Style | None:
    # Text.render leaves out the base style of a line that has no spans.
    return None if line.spans else CONSOLE.get_style(line.style or "none")


def hang(lines: list[Line], first: Segment, rest: Segment | None = None) -> list[Line]:
    """Put `first` before the first line, and `rest` or as much space before the others."""
    rest = rest or Segment(" " * cell_len(first.text))
    return [[rest if number else first, *line] for number, line in enumerate(lines or [[]])]
