"""A framed dialog that Escape closes, and the two simplest: a yes or no, and a line of text."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from dual_bridge.core.phrase import BridgeError
from dual_bridge.i18n import _
from dual_bridge.tui.signals import KeysWanted, Perform
from dual_bridge.tui.widgets.bars import Hint, KeyBar
from dual_bridge.tui.widgets.editing import run_own_binding
from dual_bridge.tui.widgets.remark import Remark
from dual_bridge.tui.words import one_line, plain

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T]):
    HINT_LINES: ClassVar[int] = 1
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", priority=True)]

    def __init__(self, title: str, *, large: bool = False) -> None:
        super().__init__(classes="-large" if large else None)
        self._heading = title
        self.remark = Remark()
        self._opening, self._working = True, False

    @property
    def busy(self) -> bool:
        """While it is, the app keeps what is typed, which would be lost here."""
        return self._opening or self._working

    def on_screen_resume(self) -> None:
        self.call_later(self._opened)  # once Textual has placed the focus

    def _opened(self) -> None:
        self._opening = False
        self.app.post_message(KeysWanted())

    def on_unmount(self) -> None:
        self.app.post_message(KeysWanted())

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def hints(self) -> list[Hint]:
        return []

    def compose(self) -> ComposeResult:
        with Vertical(classes="frame") as frame:
            frame.border_title = Text(one_line(self._heading))
            yield from self.body()
            yield self.remark
            yield KeyBar(self._all_hints(), self.HINT_LINES)

    def _all_hints(self) -> list[Hint]:
        return [*self.hints(), Hint("Esc", _("close"), "close")]

    def reword(self, title: str) -> None:
        """For a dialog that stays open while the language changes."""
        self.query_one(".frame").border_title = Text(one_line(title))
        self.query_one(KeyBar).show(self._all_hints())

    def close(self, result: T | None = None) -> None:
        if self.app.screen is self:  # a second Enter must not close the screen below
            self.dismiss(result)

    def action_close(self) -> None:
        self.close()

    async def on_perform(self, message: Perform) -> None:
        message.stop()
        await self.run_action(message.action)

    def attempt(self, work: Callable[[], Awaitable[None]], group: str = "default") -> None:
        """Do slow work without holding up the screen, and show why if it fails."""

        async def guarded() -> None:
            try:
                await work()
            except BridgeError as error:
                self.remark.say("error", error.problem.message)

        self.run_worker(guarded, group=group, exclusive=group != "default")  # type: ignore[arg-type]


class Field(Input):
    def __init__(self, value: str = "", *, placeholder: str = "", secret: bool = False) -> None:
        super().__init__(value, placeholder, password=secret, compact=True)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        if event.key != "enter" and await run_own_binding(self, event):
            event.stop()
            event.prevent_default()


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,Y,Н", "answer(True)"),
        Binding("n,N,Т", "answer(False)"),
    ]

    def __init__(self, title: str, text: str, *, stop_closes: bool = False) -> None:
        super().__init__(title)
        self._text, self._stop_closes = text, stop_closes

    def body(self) -> ComposeResult:
        yield Static(plain(self._text), classes="words")

    def _all_hints(self) -> list[Hint]:
        return [Hint("y", _("yes"), "answer(True)"), Hint("n, Esc", _("no"), "answer(False)")]

    def action_answer(self, agreed: bool) -> None:
        self.close(agreed)

    def stopped(self) -> None:
        if self._stop_closes:
            self.close(False)


class Ask(Dialog[bool]):
    """Stays open, with the reason, while `take` refuses the text with a BridgeError."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", priority=True)]

    def __init__(
        self, title: str, words: str, field: Field, take: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(title)
        self.field, self._words, self._take = field, words, take

    def body(self) -> ComposeResult:
        if self._words:
            yield Static(plain(self._words), classes="words")
        yield self.field

    def hints(self) -> list[Hint]:
        return [Hint("Enter", _("save"), "submit")]

    def action_submit(self) -> None:
        self.in_turn(self.submit)

    async def submit(self) -> None:
        await self._take(self.field.value)
        self.close(True)

    def in_turn(self, work: Callable[[], Awaitable[None]]) -> None:
        """Do a key's slow work after the keys before it, while those after it wait."""

        async def run() -> None:
            try:
                caught_up = asyncio.Event()
                self.field.call_later(caught_up.set)
                await caught_up.wait()
                await work()
            finally:
                self._working = False
                self.app.post_message(KeysWanted())

        if not self._working:
            self._working = True
            self.attempt(run)
