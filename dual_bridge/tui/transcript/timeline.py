"""The turns of every window in one transcript, with a prompt to several shown once."""

from collections.abc import Sequence

from dual_bridge.core.outline import by_prompt, new_words
from dual_bridge.core.turn import Turn
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.transcript.message import Content
from dual_bridge.tui.transcript.turns import Turns
from dual_bridge.tui.transcript.view import Transcript


class TimelineTurns(Turns):
    def __init__(self, transcript: Transcript, captions: Captions) -> None:
        super().__init__(transcript, captions)
        self._groups: dict[str, list[Turn]] = {}  # by turn, all that share its prompt
        self._words: dict[str, str] = {}

    def show(self, turn: Turn) -> None:
        if turn.id not in self._turns:
            self._regroup([*self._turns.values(), turn])
            if first := self._turns.get(self._groups[turn.id][0].id):
                super().show(first)  # its prompt names one more chat
        super().show(turn)

    def show_older(self, turns: Sequence[Turn], *, more: bool) -> None:
        oldest = next(iter(self._turns.values()), None)
        self._regroup([*(t for t in turns if t.id not in self._turns), *self._turns.values()])
        super().show_older(turns, more=more)
        if oldest:
            self.show(oldest)  # the page may have ended between two answers to one prompt

    def _regroup(self, turns: Sequence[Turn]) -> None:
        self._groups = {turn.id: group for group in by_prompt(turns) for turn in group}
        self._words = new_words(turns)

    def _contents(self, turn: Turn) -> dict[str, Content | None]:
        return self._captions.in_timeline(turn, self._groups[turn.id], self._words[turn.id])
