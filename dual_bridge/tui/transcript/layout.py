"""Which line of which message stands where, when most heights are only guesses.

The view is held by an anchor, a place in a message, so that nothing on screen moves when a guess
above it is corrected or older messages arrive. With no anchor it follows the end.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.blocks import Block
from dual_bridge.tui.transcript.lines import Line, plain
from dual_bridge.tui.transcript.message import Message

KEPT_RENDERED = 400


class Anchor(NamedTuple):
    message: Message
    block: int = 0
    offset: int = 0


class Row(NamedTuple):
    message: Message
    block: int
    line: Line


class Layout:
    def __init__(self, look: Look) -> None:
        self.messages: list[Message] = []
        self.anchor: Anchor | None = None
        self.top = 0
        self._width, self._look = 80, look
        self._starts = [0]
        self._rendered: deque[Block] = deque()

    @property
    def height(self) -> int:
        return max(0, self._starts[-1] - 1)  # without the blank line below the last message

    @property
    def style(self) -> tuple[int, Look]:
        return self._width, self._look

    def restyle(self, width: int, look: Look) -> None:
        if (width, look) == (self._width, self._look):
            return
        self._width, self._look = width, look
        while self._rendered:
            self._rendered.pop().lines = None
        for message in self.messages:
            message.remeasure()

    def span(self, message: Message) -> range:
        index = self.messages.index(message)
        return range(self._starts[index], self._starts[index + 1] - 1)

    def scroll(self, lines: int) -> None:
        anchor = self.anchor or self._anchor_at(self.top)
        self.anchor = anchor and anchor._replace(offset=anchor.offset + lines)

    def arrange(self, height: int) -> list[Row]:
        """Render what a view of this height shows, and return its rows."""
        while True:
            self._starts = [0, *accumulate(m.starts(self._width)[-1] for m in self.messages)]
            end = max(0, self.height - height)
            self.top = min(max(0, self._anchored_line()), end) if self.anchor else end
            waiting = [(m, b) for m, _, b, _ in self._within(self.top, height) if b.lines is None]
            if not waiting:
                break
            # Nearest the anchor first, as its true height may push the others out of view.
            message, block = waiting[0 if self.anchor and self.anchor.offset >= 0 else -1]
            block.render(self._width, self._look)
            message.remeasure()
            self._rendered.append(block)
        self.anchor = None if self.top == end else self._anchor_at(self.top)
        rows = self._rows(self.top, min(height, self.height))
        while len(self._rendered) > KEPT_RENDERED:
            self._rendered.popleft().lines = None
        return rows

    def text(self, first: int, last: int) -> list[str]:
        """These lines as they were shown."""
        lines: list[str] = []
        for _message, _index, block, start in self._within(first, last - first + 1):
            shown = block.lines or block.draw(self._width, self._look)
            lines += map(plain, shown[max(0, first - start) : last + 1 - start])
        return lines

    def _rows(self, top: int, height: int) -> list[Row]:
        return [
            Row(message, index, line)
            for message, index, block, start in self._within(top, height)
            for line in (block.lines or [])[max(0, top - start) : top + height - start]
        ]

    def _anchored_line(self) -> int:
        assert self.anchor
        message, block, offset = self.anchor
        if message not in self.messages:
            return self.top
        starts = message.starts(self._width)
        return self.span(message).start + starts[min(block, len(starts) - 1)] + offset

    def _anchor_at(self, line: int) -> Anchor | None:
        for message, index, _block, start in self._within(line, 1):
            return Anchor(message, index, line - start)
        return None

    def _within(self, top: int, height: int) -> Iterator[tuple[Message, int, Block, int]]:
        first = max(0, bisect_right(self._starts, top) - 1)
        for number in range(first, min(len(self.messages), len(self._starts) - 1)):
            message, base = self.messages[number], self._starts[number]
            starts = message.starts(self._width)
            for index in range(max(0, bisect_right(starts, top - base) - 1), len(starts) - 1):
                if base + starts[index] >= top + height:
                    return
                yield message, index, message.blocks[index], base + starts[index]
