"""A word-level diff of two answers, of two versions of one, and of their code blocks."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from dual_bridge.core.deciding import is_comment
from dual_bridge.core.markdown import code_blocks
from dual_bridge.core.plain import printable
from dual_bridge.core.turn import Turn
from dual_bridge.core.word_diff import most_alike, word_diff
from dual_bridge.i18n import _
from dual_bridge.tui.look import Look, look_of
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.widgets.bars import Hint

_VERSIONS_BACK = 10  # answers in which a code block's earlier version is looked for


class Pair(NamedTuple):
    subject: str
    old_name: str
    old: str
    new_name: str
    new: str


def pairs_of(
    answers: Sequence[Turn], turns: Sequence[Turn], name: Callable[[Turn], str]
) -> Iterator[Pair]:
    """The answers against each other, then each against what its window wrote before."""
    if len(answers) > 1:
        old, new = sorted(answers[:2], key=lambda turn: turn.window)
        yield from _with_code(name(old), [old], name(new), new)
    for new in answers:
        before = [t for t in turns[: turns.index(new)] if t.window == new.window and t.usable]
        if before := [turn for turn in before if not is_comment(turn)]:
            earlier = _("{chat}, earlier").format(chat=name(new))
            yield from _with_code(earlier, before[::-1][:_VERSIONS_BACK], name(new), new)


def _with_code(old_name: str, olds: Sequence[Turn], new_name: str, new: Turn) -> Iterator[Pair]:
    yield Pair(_("the answer"), old_name, olds[0].answer.text, new_name, new.answer.text)
    blocks = [[code for _language, code in code_blocks(old.answer.text)] for old in olds]
    for number, (_language, code) in enumerate(code_blocks(new.answer.text), 1):
        twins = (each[at] for each in blocks if (at := most_alike(code, each)) is not None)
        if twin := next(twins, None):
            subject = _("code block {number}").format(number=number)
            yield Pair(subject, old_name, twin, new_name, code)


def _marked(pair: Pair, look: Look) -> Text:
    # Shapes as well as colours, for NO_COLOR and for the colour-blind.
    styles = {
        "same": Style(),
        "removed": look.error + Style(strike=True),
        "added": look.model + Style(underline=True),
    }
    text = Text.assemble(
        (printable(pair.old_name), styles["removed"]),
        " → ",
        (printable(pair.new_name), styles["added"]),
        (f"  {_('No difference.')}" if pair.old == pair.new else "", look.quiet),
        "\n\n",
    )
    for kind, piece in word_diff(printable(pair.old), printable(pair.new)):
        unseen = kind != "same" and not piece.strip()
        text.append(piece.replace("\n", "↵\n") if unseen else piece, styles[kind])
    return text


class Diff(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,tab", "step(1)", priority=True),
        Binding("left,shift+tab", "step(-1)", priority=True),
    ]

    def __init__(self, pairs: Sequence[Pair]) -> None:
        super().__init__(_("Diff"), large=True)
        self._pairs, self._at = pairs, 0
        self._text = Static(markup=False)

    def body(self) -> ComposeResult:
        yield VerticalScroll(self._text)

    def hints(self) -> list[Hint]:
        more = [Hint("←→", _("versions and code blocks"), "step(1)")] if self._pairs[1:] else []
        return [*more, Hint("↑↓", _("scroll"))]

    def on_mount(self) -> None:
        self.action_step(0)

    def action_step(self, by: int) -> None:
        async def show() -> None:
            self._text.update(await asyncio.to_thread(_marked, pair, look_of(self.app)))
            self.query_one(VerticalScroll).scroll_home(animate=False)
            self.reword(title)

        self._at = (self._at + by) % len(self._pairs)
        pair = self._pairs[self._at]
        title = _("Diff {number} of {count}: {subject}").format(
            number=self._at + 1, count=len(self._pairs), subject=pair.subject
        )
        self.attempt(show, "diff")
