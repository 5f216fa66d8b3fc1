"""What stands around the cells: the top bar, the input and the hints."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from dual_bridge.core.turn import TurnState
from dual_bridge.i18n import _
from dual_bridge.tui.compare.cell import Cell
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.look import look_of
from dual_bridge.tui.widgets.bars import Bar, Hint, Part, stop_button
from dual_bridge.tui.widgets.composer import Composer

_BUTTON = Style(bold=True, reverse=True)


class GridBar(Bar):
    DEFAULT_CSS = "GridBar { background: $panel; }"

    def __init__(self, cells: Sequence[Cell], keys: Keymap, *, demo: bool, keep: bool) -> None:
        super().__init__()
        self._cells, self._keys, self._demo = cells, keys, demo
        self.keep = keep

    def lines(self, width: int) -> list[list[Part]]:
        """As much as fits. Stop is always there."""
        look = look_of(self.app)
        stop = stop_button(self._keys, look, active=any(cell.busy for cell in self._cells))
        turns = [cell.latest for cell in self._cells if cell.latest]
        done = sum(turn.state is TurnState.COMPLETED for turn in turns)
        progress = _("{done}/{count} done").format(done=done, count=len(turns)) if turns else ""
        wanted = [
            Part(f" {_('DEMO')} " if self._demo else "", _BUTTON + look.warning),
            Part(f" {_('Compare')} ", Style(bold=True)),
            *(
                Part(f" {cell.number}{cell.state()[0]}", action=f"cell {cell.number}")
                for cell in self._cells
            ),
            Part(f"  {progress}", look.quiet),
            Part(f"  {_('tabs kept')}" if self.keep else "", look.accent, "keep_tabs"),
        ]
        parts, room = [], width - cell_len(stop.text)
        for part in wanted:
            if cell_len(part.text) > room:
                break
            parts.append(part)
            room -= cell_len(part.text)
        return [[*parts, Part(set_cell_size("", room)), stop]]


class GridComposer(Composer):
    DRAFT = "compare-draft"

    def words(self) -> tuple[str, str]:
        return self.words_for_many()


def grid_hints(keys: Keymap, *, in_cell: bool) -> list[Hint]:
    def hint(id: str, words: str) -> Hint:
        return Hint(keys.label(id, short=True, typing=not in_cell), words, id)

    if in_cell:
        first = [
            hint("maximise", _("maximise")),
            hint("copy", _("copy")),
            hint("show_tab", _("tab")),
            hint("retry", _("retry")),
            hint("write", _("input")),
            Hint("←→", _("cell")),
            hint("merge", _("merge")),
            hint("take_two", _("open two")),
            hint("copy_code", _("code")),
            hint("reasoning", _("unfold")),
        ]
    else:
        first = [
            hint("send", _("send")),
            Hint("Tab", _("cells"), "cell 1"),
            hint("merge", _("merge")),
            hint("take_two", _("open two")),
            hint("close_grid", _("close")),
            hint("new_chat", _("new")),
            hint("keep_tabs", _("keep tabs")),
            hint("newline", _("line")),
            hint("palette", _("commands")),
            hint("quit", _("quit")),
        ]
    return [*first, hint("help", _("help"))]
