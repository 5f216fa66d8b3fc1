"""A recipe's result, to read, copy or save."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dual_bridge.core.events import RunStatus
from dual_bridge.i18n import _
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.screens.files import save_dialog
from dual_bridge.tui.transcript.message import Content
from dual_bridge.tui.transcript.view import Transcript
from dual_bridge.tui.widgets.bars import Hint


class Result(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "copy"),
        Binding("s", "save"),
        Binding("up", "scroll(-1)", priority=True),
        Binding("down", "scroll(1)", priority=True),
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
    ]

    def __init__(self, run: RunStatus) -> None:
        super().__init__(_("The result of {recipe}").format(recipe=run.recipe), large=True)
        self._run, self._text = run, run.result or ""
        self._transcript = Transcript()

    def body(self) -> ComposeResult:
        yield self._transcript

    def hints(self) -> list[Hint]:
        return [Hint("c", _("copy"), "copy"), Hint("s", _("save"), "save"), Hint("↑↓", _("scroll"))]

    def on_mount(self) -> None:
        self._transcript.put(
            "result", Content("model", self._text, time=self._run.time, name=self._run.recipe)
        )
        self._transcript.select_key("result")

    def action_scroll(self, lines: int) -> None:
        self._transcript.scroll_lines(lines)

    def action_page(self, by: int) -> None:
        self._transcript.turn_page(by)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._text)

    def action_save(self) -> None:
        name = f"{self._run.recipe}.md"
        self.app.push_screen(save_dialog(_("Save the result"), "", name, lambda _path: self._text))
