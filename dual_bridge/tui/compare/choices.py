"""Asking for one cell, or for two."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App

from dual_bridge.i18n import _
from dual_bridge.tui.compare.cell import Cell
from dual_bridge.tui.screens.picker import Choice, Picker


def pick_cell(
    app: App[Any],
    title: str,
    cells: Sequence[Cell],
    start: Cell | None,
    then: Callable[[Cell], object],
) -> None:
    by_id = {str(cell.number): cell for cell in cells}
    choices = [
        Choice(id, f"{id} {cell.status.title}", " ".join(cell.state()))
        for id, cell in by_id.items()
    ]

    def chosen(id: str | None) -> None:
        if id:
            app.call_later(then, by_id[id])  # once the picker is gone

    app.push_screen(Picker(title, choices, start=str(start.number) if start else None), chosen)


def pick_pair(
    app: App[Any], cells: Sequence[Cell], start: Cell | None, then: Callable[[Cell, Cell], object]
) -> None:
    def with_first(first: Cell) -> None:
        others = [cell for cell in cells if cell is not first]
        pick_cell(app, _("The cell for window 2"), others, None, lambda second: then(first, second))

    if len(cells) == 2:
        then(*cells)
    else:
        pick_cell(app, _("The cell for window 1"), cells, start, with_first)
