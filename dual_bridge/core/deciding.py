"""What two chats are sent to decide between their answers, each in its own conversation."""

from collections.abc import Sequence

from dual_bridge.core.compare import MERGE_STEP
from dual_bridge.core.errors import deciding as errors
from dual_bridge.core.outline import by_prompt, is_forward, own_words
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.quoting import CAUTION, quoted
from dual_bridge.core.turn import Send, Turn

CHECK_STEP = "cross-check"
DISAGREEMENTS_STEP = "disagreements"
_MOST_QUOTED = 3  # of one window's answers

# For a model, so in one language: the screen's must not steer the conversation's.
_LANGUAGE = "Reply in the language of the question."
TASKS = {
    CHECK_STEP: (
        "Check what the other assistant wrote. List its mistakes and what it leaves out, with your "
        "reasons, and say where it is right and you were wrong."
    ),
    DISAGREEMENTS_STEP: (
        "List only the points on which you and the other assistant disagree. For each, give both "
        "positions fairly, and what would settle it. If there are none, say so."
    ),
    MERGE_STEP: (
        "From all that you and the other assistant have written, write one complete answer to the "
        "question, for a reader who has seen none of it. Favour nothing for its author. End with "
        "what you still disagree on, giving each position; if there is nothing, say so."
    ),
}


class Round:
    """Each window's turns from its last question on, as they stood at the turn `at`, or now."""

    def __init__(self, turns: Sequence[Turn], at: Turn | None = None) -> None:
        self.turns = turns
        self.threads: dict[int, list[Turn]] = {}
        question: Turn | None = None
        reached = False
        for group in by_prompt(turns):
            asks = not is_forward(group[0])
            if asks and reached and not _shares_a_run(group[0], question):
                break
            for turn in group:
                earlier = [] if asks else self.threads.get(turn.window, [])
                self.threads[turn.window] = [*earlier, turn]
            question = group[0] if asks else question
            reached = reached or any(at and turn.id == at.id for turn in group)

    def answers(self, window: int) -> list[Turn]:
        return [turn for turn in self.threads.get(window, ()) if turn.usable]

    def counterpart(self, window: int, of: Turn | None) -> Turn | None:
        """The window's answer at the same step as `of`, or else its last that is its own view."""
        answers = self.answers(window)
        alike = [turn for turn in answers if of and (turn.id == of.id or _level(turn, of))]
        own = [turn for turn in answers if not (is_comment(turn) or turn.step == MERGE_STEP)]
        return next(reversed(alike or own or answers), None)

    def cross_check(self, windows: Sequence[int]) -> list[Send]:
        self._check_ended()
        others = {n: self._others(n) for n in windows}
        if not any(others.values()):
            raise BridgeError(errors.NO_ANSWER())
        return [self._send(n, CHECK_STEP, quotes) for n, quotes in others.items() if quotes]

    def weigh(self, window: int, step: str) -> Send:
        """One window lists the disagreements, or merges."""
        self._check_ended()
        if not (self.answers(window) and (quotes := self._others(window))):
            raise BridgeError(errors.NEEDS_TWO_ANSWERS())
        return self._send(window, step, quotes)

    def _check_ended(self) -> None:
        if writing := next((turn for turn in self.turns if not turn.state.ended), None):
            raise BridgeError(errors.STILL_ANSWERING(window=writing.window))

    def _others(self, window: int) -> list[Turn]:
        """Their answers that this window has not read; if it has read them all, the last."""
        quotes: list[Turn] = []
        for other in sorted(self.threads.keys() - {window}):
            answers = self.answers(other)[-_MOST_QUOTED:]
            quotes += [turn for turn in answers if not self._has_read(window, turn)] or answers[-1:]
        return quotes

    def _has_read(self, window: int, answer: Turn) -> bool:
        return any(
            turn.window == window
            and turn.usable
            and is_forward(turn)
            and turn.created_at >= answer.created_at
            and answer.answer.text in turn.prompt.text
            for turn in self.turns
        )

    def _send(self, window: int, step: str, quotes: Sequence[Turn]) -> Send:
        parts = [f"Another assistant has written on this question. {CAUTION}"]
        if question := self._question_for(window, quotes[0].window):
            parts.append(f"The question:\n{quoted(question)}")
        parts += [f"The other assistant wrote:\n{quoted(turn.answer.text)}" for turn in quotes]
        text = "\n\n".join([*parts, f"{TASKS[step]} {_LANGUAGE}"])
        ids = tuple(turn.id for turn in quotes)
        return Send(window=window, prompt=Prompt(text=text), step=step, based_on=ids)

    def _question_for(self, window: int, author: int) -> str:
        """The person's words alone: files go only to the chats that they were attached for."""
        firsts = (self.threads[n][0] for n in (author, window) if n in self.threads)
        return next((own_words(turn) for turn in firsts if not is_forward(turn)), "")


def is_comment(turn: Turn) -> bool:
    """Whether it speaks about the answers, and is not one."""
    return turn.step in (CHECK_STEP, DISAGREEMENTS_STEP)


def _level(turn: Turn, other: Turn) -> bool:
    same_step = (turn.step, is_forward(turn)) == (other.step, is_forward(other))
    return turn.window != other.window and same_step


def _shares_a_run(turn: Turn, other: Turn | None) -> bool:
    """A recipe may open with another prompt in each window."""
    return bool(turn.step and other and other.run_id == turn.run_id)
