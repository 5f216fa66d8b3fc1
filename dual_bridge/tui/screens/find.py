"""The line in which a panel's search is typed. The panel shows the first match meanwhile."""

from collections.abc import Awaitable, Callable

from dual_bridge.i18n import _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.screens.dialog import Ask, Field
from dual_bridge.tui.widgets.bars import Hint


class Find(Ask):
    def __init__(
        self, keys: Keymap, preview: Callable[[str], bool], find: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(_("Search this panel"), "", Field(), find)
        self.add_class("-strip")
        self._keys, self._preview = keys, preview

    def hints(self) -> list[Hint]:
        steps = f"{self._keys.label('search_older')} {self._keys.label('search_newer')}"
        return [Hint("Enter", _("find"), "submit"), Hint(steps, _("then older, newer"))]

    def on_input_changed(self) -> None:
        self._preview(self.field.value)
