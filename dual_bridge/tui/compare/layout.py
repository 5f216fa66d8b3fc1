"""How cells share the terminal."""

from math import ceil

from textual.containers import Container
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

ROOMY = 38  # columns in which prose still reads well
NARROWEST = 26
_LOW = 8  # with fewer lines than this, narrower cells are the lesser evil
_LOWEST = 4  # ten cells, in four rows, still fit 80 by 24


def rows_of(count: int, width: int, height: int) -> list[int]:
    """The number of cells in each row. Side by side is best, and no row is left with a hole."""
    rows = ceil(count / max(1, width // ROOMY))
    fewest = ceil(count / max(1, width // NARROWEST))
    if fewest == 1 and count <= 4:
        rows = 1
    while rows > fewest and height // rows < _LOW:
        rows -= 1
    each, extra = divmod(count, rows)
    return [each + (row < extra) for row in range(rows)]


def _shares(total: int, parts: int) -> list[tuple[int, int]]:
    """Where each part starts, and its size."""
    edges = [total * part // parts for part in range(parts + 1)]
    return [(edges[part], edges[part + 1] - edges[part]) for part in range(parts)]


class Cells(Container):
    """Arranges the children that are displayed. It scrolls only if they cannot all fit."""

    DEFAULT_CSS = "Cells { height: 1fr; overflow-y: auto; }"

    @property
    def layout(self) -> "_Rows":
        return _ROWS


class _Rows(Layout):
    name = "rows"

    def arrange(
        self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True
    ) -> ArrangeResult:
        rows = rows_of(len(children), *size) if children else []
        heights = _shares(max(size.height, _LOWEST * len(rows)), len(rows) or 1)
        regions = (
            Region(x, y, width, height)
            for count, (y, height) in zip(rows, heights, strict=False)
            for x, width in _shares(size.width, count)
        )
        return [
            WidgetPlacement(region, NULL_OFFSET, NULL_SPACING, child)
            for region, child in zip(regions, children, strict=True)
        ]


_ROWS = _Rows()
