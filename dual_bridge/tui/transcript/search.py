"""Finding text in a transcript, as it is shown: across wrapped lines, and inside folds."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.blocks import Block
from dual_bridge.tui.transcript.lines import plain
from dual_bridge.tui.transcript.message import Message

_WRAP = r"(?: *\n[ ↳▏]*)?"
_MARKUP = re.compile(r"[\s*_`~\\]+")


class Match(NamedTuple):
    message: Message
    block: int
    line: int


def _bare(text: str) -> str:
    return _MARKUP.sub("", text).casefold()


class Query:
    def __init__(self, text: str) -> None:
        self.text = text
        words = (_WRAP.join(map(re.escape, word)) for word in text.split())
        self.pattern = re.compile(r"[\s↳▏]+".join(words), re.IGNORECASE)
        self._bare = _bare(text)

    def matches(
        self, messages: Sequence[Message], after: Match | None, step: int, width: int, look: Look
    ) -> Iterator[Match]:
        """The matches past `after`, towards older messages if `step` is -1. It unfolds them."""
        ordered = list(messages)[::step]
        start = ordered.index(after.message) if after and after.message in ordered else 0
        for message in ordered[start:]:
            if message.hidden and self._may_be_in(message.hidden) and not self._shows(message):
                message.toggle_fold()
            for number, block in list(enumerate(message.blocks))[::step]:
                for line in self._lines(block, width, look)[::step]:
                    match = Match(message, number, line)
                    if not (after and after.message is message) or _is_past(match, after, step):
                        yield match

    def _shows(self, message: Message) -> bool:
        """A folded prompt repeats its first words, which need no unfolding."""
        shown = sum(_bare(block.text).count(self._bare) for block in message.blocks)
        repeats = bool(message.content.outline and self._bare)
        return repeats and shown >= _bare(message.hidden).count(self._bare)

    def _may_be_in(self, source: str) -> bool:
        return self._bare in _bare(source) if self._bare else self.text in source

    def _lines(self, block: Block, width: int, look: Look) -> list[int]:
        if not self._may_be_in(block.text):  # spares rendering all the others
            return []
        shown = "\n".join(map(plain, block.lines or block.draw(width, look)))
        lines = {shown.count("\n", 0, found.start()) for found in self.pattern.finditer(shown)}
        in_source_only = not lines and self.pattern.search(block.text)  # as a link's address is
        return [0] if in_source_only else sorted(lines)


def _is_past(match: Match, other: Match, step: int) -> bool:
    return match[1:] > other[1:] if step > 0 else match[1:] < other[1:]
