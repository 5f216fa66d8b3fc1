"""The grid's two questions: who merges, and which two cells go into the bridge."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.app import App

from dual_bridge.i18n import _
from dual_bridge.tui.compare.cell import Cell
from dual_bridge.tui.screens.dialog import Confirm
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
    picker = Picker(title, choices, start=start and str(start.number))
    app.push_screen(picker, lambda id: _later(app, then, by_id[id]) if id else None)


def _later(app: App[Any], then: Callable[[Cell], object], cell: Cell) -> None:
    app.call_later(then, cell)  # once the picker is gone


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


def ask_consent(app: App[Any], merger: str, agreed: Callable[[], object]) -> None:
    warning = _(
        "Answers will pass from one provider to another: what the other chats wrote goes to "
        "{merger}, with anything of yours that they repeat.\n\n"
        "A yes is remembered, for the relay too. You can take it back in the settings."
    ).format(merger=merger)

    def decided(yes: bool | None) -> None:
        if yes:
            agreed()

    app.push_screen(Confirm(_("Let it read the answers?"), warning, stop_closes=True), decided)
