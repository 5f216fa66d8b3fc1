"""One message of a transcript: what it says, and the blocks that show it."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import Literal

from rich.style import Style
from rich.text import Text

from dual_bridge.core.outline import Outline
from dual_bridge.core.plain import printable
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import N_, _, ngettext
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.blocks import Block, Body
from dual_bridge.tui.transcript.lines import Line, wrap

Role = Literal["user", "model", "system", "error"]
Tone = Literal["quiet", "warning", "error", "accent"]
_ROLES = {"user": N_("You"), "model": N_("Answer"), "system": N_("Note"), "error": N_("Error")}


@dataclass(frozen=True)
class Content:
    """`marks` follow the heading, and `remarks` the text. `outline` is shown while it is folded."""

    role: Role
    text: str
    source: str = ""
    time: float | None = None
    name: str = ""
    speaker: int = 1
    relayed: bool = False
    outline: Outline | None = None
    reasoning: str = ""
    live: bool = False
    marks: tuple[tuple[Tone, str], ...] = ()
    remarks: tuple[tuple[Tone, str], ...] = ()
    turn: Turn | None = None


def clock(time: float) -> str:
    moment = datetime.fromtimestamp(time)
    return moment.strftime("%H:%M" if moment.date() == date.today() else "%Y-%m-%d %H:%M")


class Message:
    def __init__(self, key: str, content: Content) -> None:
        self.key = key
        self.content = content
        self.unfolded = False
        self._text = Body(markdown=content.role == "model")
        self._reasoning = Body(quiet=True)
        self._fold: Block | None = None
        self._labels: dict[object, Block] = {}
        self._blocks: list[Block] | None = None
        self._starts: list[int] | None = None

    def change(self, content: Content) -> None:
        self.content = content
        self._blocks = self._starts = None

    @property
    def foldable(self) -> bool:
        return bool(self.content.outline or self.content.reasoning)

    @property
    def hidden(self) -> str:
        """What unfolding would show."""
        content = self.content
        return "" if self.unfolded else content.text if content.outline else content.reasoning

    def is_fold(self, block: int) -> bool:
        return self.blocks[block] is self._fold

    def toggle_fold(self) -> None:
        self.unfolded = not self.unfolded
        self.change(self.content)

    def remeasure(self) -> None:
        self._starts = None

    def starts(self, width: int) -> list[int]:
        """The first line of each block, and then the message's height."""
        if self._starts is None:
            self._starts = [0, *accumulate(block.height(width) for block in self.blocks)]
        return self._starts

    def colour(self, look: Look) -> Style:
        colours = {
            "user": look.relay if self.content.relayed else look.user,
            "model": look.speaker(self.content.speaker),
            "system": look.quiet,
            "error": look.error,
        }
        return colours[self.content.role]

    @property
    def blocks(self) -> list[Block]:
        """The last one is the blank line below the message."""
        if self._blocks is None:
            content, known = self.content, self._labels
            self._labels = {}
            heading = (self._name(), content.source, content.time, content.marks)
            self._labels[heading] = self._fold = known.get(heading) or Block(self._heading)
            blocks = [self._fold]
            if not content.outline:
                self._fold = None
                if content.reasoning:
                    self._fold = self._label("quiet", self._fold_label(), known)
                    blocks.append(self._fold)
            elif not self._is_bare_forward:
                self._fold = self._label("accent", self._fold_label(), known)
                if content.outline.words and not self.unfolded:
                    blocks += self._text.blocks(content.outline.words)
                blocks.append(self._fold)
            if self.unfolded:
                blocks += self._reasoning.blocks(content.reasoning)
            if self.unfolded or not content.outline:
                blocks += self._text.blocks(content.text, live=content.live)
            blocks += [self._label(tone, text, known) for tone, text in content.remarks]
            self._blocks = [*blocks, self._label("quiet", "", known)]
        return self._blocks

    @property
    def _is_bare_forward(self) -> bool:
        """With no words of the person's, its heading is its fold."""
        content = self.content
        return content.relayed and content.outline is not None and not content.outline.words

    def _name(self) -> str:
        if self._is_bare_forward:
            return self._fold_label()
        return self.content.name or _(_ROLES[self.content.role])

    def _fold_label(self) -> str:
        content, sign = self.content, "▾" if self.unfolded else "▸"
        if content.outline:
            return f"{sign} {'🔄 ' if content.relayed else ''}{content.outline.rest}"
        count = len(content.reasoning)
        label = ngettext("reasoning, {count} character", "reasoning, {count} characters", count)
        return f"{sign} {label.format(count=count)}"

    def _label(self, tone: Tone, text: str, known: dict[object, Block]) -> Block:
        def draw(width: int, look: Look) -> list[Line]:
            return wrap(Text(printable(text), getattr(look, tone)), width)

        block = self._labels[tone, text] = known.get((tone, text)) or Block(draw, text)
        return block

    def _heading(self, width: int, look: Look) -> list[Line]:
        content = self.content
        parts: list[tuple[Tone, str]] = [
            ("quiet", content.source),
            ("quiet", "" if content.time is None else clock(content.time)),
            *content.marks,
        ]
        weight = Style(bold=not self._is_bare_forward)
        rows = [Text.assemble((printable(self._name()), self.colour(look) + weight))]
        for tone, words in parts:
            if not words:
                continue
            part = Text(printable(words), getattr(look, tone))
            if rows[-1].cell_len + 3 + part.cell_len > width:
                rows.append(Text())
            else:
                rows[-1].append(" · ", look.quiet)
            rows[-1].append_text(part)
        return [line for row in rows for line in wrap(row, width)]
