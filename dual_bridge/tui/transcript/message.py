"""One message of a transcript: what it says, and the blocks that show it."""

from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import Literal

from rich.style import Style
from rich.text import Text

from dual_bridge.core.plain import printable
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import N_, _, ngettext
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.blocks import Block, Body
from dual_bridge.tui.transcript.lines import Line, wrap

Role = Literal["user", "model", "system", "error"]
Tone = Literal["quiet", "warning", "error", "accent"]
_ROLES = {"user": N_("user"), "model": N_("model"), "system": N_("system"), "error": N_("error")}


@dataclass(frozen=True)
class Content:
    """`marks` follow the heading, and `remarks` the text."""

    role: Role
    text: str
    source: str = ""
    time: float | None = None
    relayed: bool = False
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
        self._labels: dict[object, Block] = {}
        self._blocks: list[Block] | None = None
        self._starts: list[int] | None = None

    def change(self, content: Content) -> None:
        self.content = content
        self._blocks = self._starts = None

    def toggle_reasoning(self) -> None:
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
            "model": look.model,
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
            heading = (content.source, content.time, content.marks)
            self._labels[heading] = known.get(heading) or Block(self._heading)
            blocks = [self._labels[heading]]
            if content.reasoning:
                blocks.append(self._label("quiet", self._fold_label(), known))
            if self.unfolded:
                blocks += self._reasoning.blocks(content.reasoning)
            blocks += self._text.blocks(content.text, live=content.live)
            blocks += [self._label(tone, text, known) for tone, text in content.remarks]
            self._blocks = [*blocks, self._label("quiet", "", known)]
        return self._blocks

    def _fold_label(self) -> str:
        count = len(self.content.reasoning)
        label = ngettext("reasoning, {count} character", "reasoning, {count} characters", count)
        return f"{'▾' if self.unfolded else '▸'} {label.format(count=count)}"

    def _label(self, tone: Tone, text: str, known: dict[object, Block]) -> Block:
        def draw(width: int, look: Look) -> list[Line]:
            return wrap(Text(printable(text), getattr(look, tone)), width)

        block = self._labels[tone, text] = known.get((tone, text)) or Block(draw, text)
        return block

    def _heading(self, width: int, look: Look) -> list[Line]:
        content = self.content
        role = ("🔄 " if content.relayed else "") + _(_ROLES[content.role])
        parts: list[tuple[Tone, str]] = [
            ("quiet", content.source),
            ("quiet", "" if content.time is None else clock(content.time)),
            *content.marks,
        ]
        rows = [Text.assemble((role, self.colour(look) + Style(bold=True)))]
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
