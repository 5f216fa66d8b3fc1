"""A few words that take room only while there is something to say."""

from collections.abc import Iterable

from rich.text import Text
from textual.widgets import Static

from dual_bridge.core.plain import printable
from dual_bridge.tui.look import look_of
from dual_bridge.tui.transcript.message import Tone


class Remark(Static):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, markup=False)
        self.display = False
        self._parts: list[tuple[Tone, str]] = []

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _theme: self._draw())

    def say(self, tone: Tone, text: str) -> None:
        self.show([(tone, text)])

    def withdraw(self, words: str) -> None:
        """Stop saying something that no longer holds."""
        if any(printable(words) in said for _tone, said in self._parts):
            self.show()

    def show(self, parts: Iterable[tuple[Tone, str]] = (), between: str = " ") -> None:
        said = [(tone, printable(text) + between) for tone, text in parts if text]
        if said != self._parts:
            self._parts = said
            self._draw()

    def _draw(self) -> None:
        look = look_of(self.app)
        text = Text.assemble(*((words, getattr(look, tone)) for tone, words in self._parts))
        text.rstrip()
        self.update(text)
        self.display = bool(self._parts)
