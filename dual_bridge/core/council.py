"""The rules of a council: all answer blind, each ranks the others, and one writes the result.

A member whose turn fails takes no part in later stages. The run halts when fewer than two remain.
The stage follows from the turns alone, so a stored run goes on where it was.
"""

import random
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Literal

from dual_bridge.core.errors import recipe as errors
from dual_bridge.core.events import Error, Notice
from dual_bridge.core.limits import FEWEST_MEMBERS
from dual_bridge.core.notes import recipe as notes
from dual_bridge.core.notes import relay as relay_notes
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.prompt import Options
from dual_bridge.core.quoting import CAUTION, quoted
from dual_bridge.core.ranking import Standing, read_ranking, tally
from dual_bridge.core.recipe_course import Order
from dual_bridge.core.rules import Rules
from dual_bridge.core.stage_policy import StagePolicy, why_unusable
from dual_bridge.core.turn import Send, Turn
from dual_bridge.i18n import _

Stage = Literal["answer", "rank", "write"]

_RANKING_LINE = (
    "Close with a line of its own: the word RANKING in English, a colon, and the letters "
    "{letters}, ordered from the best answer to the worst, with commas and no ties."
)


class CouncilPolicy(StagePolicy):
    def __init__(self, order: Order, rules: Rules, run_id: str | None = None) -> None:
        super().__init__(order, rules, run_id)
        assert order.recipe.council is not None
        self._tasks = order.recipe.council
        # Seeded by the run, so that a letter tells nothing, and is the same after a restart.
        shuffled = random.Random(self.run_id).sample(order.windows, len(order.windows))
        self._letters = dict(zip(shuffled, ascii_uppercase, strict=False))
        self._stage: Stage = "answer"
        self._members = list(order.windows)  # those that are asked in this stage
        self._left: list[Turn] = []  # the turns with which members dropped out
        self._announced: set[str] = set()
        self._outdated: set[str] = set()  # turns that were written before a withdrawal
        self._review()

    def take(self) -> list[Send]:
        write = {"answer": self._question, "rank": self._to_rank, "write": self._to_write}
        labels = {_label(self._stage, window): window for window in self._members}
        return [
            self._send(label, labels[label], *write[self._stage](labels[label]), Options())
            for label in self._unsent()
        ]

    def carry_on(self) -> list[Turn]:
        for turn in self._unusable() if self._too_few else ():
            if turn.id in self._outdated and not turn.arrived:  # a retry would quote it again
                del self._turns[str(turn.step)]
        self._review()
        unusable = super().carry_on()
        if self._too_few:
            return unusable
        self._review()
        return []

    def goes_on_without(self, problem: Problem) -> bool:
        self.notices.append(Error(problem=problem))
        self._review()
        return True

    def chat_switched(self, window: int, reason: Note) -> None:
        if window in self._members and all(turn.window != window for turn in self._left):
            self.pause(reason)

    def turn_ended(self, turn: Turn, now: float) -> None:
        if turn.step in self._labels:  # one that is repaired after its stage stays out
            super().turn_ended(turn, now)

    def turn_withdrawn(self, turn: Turn, called_off: Sequence[Turn]) -> None:
        if not self._is_latest(turn) or self._state == "stopped":
            return
        for each in filter(self._is_latest, called_off):
            del self._turns[str(each.step)]
        self._turns[str(turn.step)] = turn
        self._outdated.update(each.id for each in self._turns.values() if each.auto_relay)
        if self._state == "done":  # nothing more is sent unasked
            self._state, self.result = "running", None
            self._hold = relay_notes.WITHDRAWN(window=turn.window)
        self._review()

    @property
    def _too_few(self) -> bool:
        turns = [self._turns.get(label) for label in self._labels]
        ended = all(turn and turn.state.ended for turn in turns)
        return ended and len(self._members) - len(self._unusable()) < FEWEST_MEMBERS

    def _review(self) -> None:
        if self._state in ("done", "stopped"):
            return
        self._left = []
        written = self._pass("answer", list(self.order.windows)) and self._write()
        for turn in self._left:
            if turn.id not in self._announced:
                self._announced.add(turn.id)
                note = notes.MEMBER_LEFT(window=turn.window, site=turn.site)
                self.notices.append(Notice(note=note))
        if written:
            self._state, self.reason, self.result = "done", None, self._result(written)
        elif self._too_few:
            self._wait(errors.TOO_FEW_MEMBERS(reason=why_unusable(self._unusable()[0]).message))
        else:
            self._wait(None)

    def _pass(self, stage: Stage, members: list[int]) -> bool:
        """Enter a stage in which all take part. True once the rankings are in."""
        self._stage, self._members, self._opening = stage, members, stage == "answer"
        self._labels = [_label(stage, window) for window in members]
        turns = [self._turns.get(label) for label in self._labels]
        if self._too_few or not all(turn and turn.state.ended for turn in turns):
            return False
        self._left += self._unusable()
        self._members = [turn.window for turn in turns if turn and turn.usable]
        return stage == "rank" or self._pass("rank", self._members)

    def _write(self) -> Turn | None:
        """The first member writes; if that fails, the next."""
        self._stage, self._labels = "write", []
        for window in self._members:
            self._labels = [*self._labels, _label("write", window)]
            turn = self._turns.get(self._labels[-1])
            if turn is None or turn.usable or not turn.state.ended:
                self._left += self._unusable()
                return turn if turn and turn.usable else None
            if self._too_few:
                break
        return None

    def _usable(self, stage: Stage) -> dict[str, Turn]:
        """By their authors' letters, in order. A withdrawn answer takes its review with it."""
        authors = self._letters if stage == "answer" else self._members
        turns = {self._letters[n]: self._turns.get(_label(stage, n)) for n in authors}
        return {letter: turn for letter, turn in sorted(turns.items()) if turn and turn.usable}

    def _question(self, _window: int) -> tuple[str, list[str]]:
        return f"{self.order.text}\n\n{self._tasks.answer}", []

    def _to_rank(self, window: int) -> tuple[str, list[str]]:
        answers, own = self._usable("answer"), self._letters[window]
        # Each starts after its own letter, so that no answer always comes first.
        letters = sorted(answers.keys() - {own}, key=lambda letter: (letter < own, letter))
        parts = [
            f"Other assistants answered the same question without seeing your answer. {CAUTION}",
            *(f"Answer {letter}:\n{quoted(answers[letter].answer.text)}" for letter in letters),
            self._tasks.rank,
            _RANKING_LINE.format(letters=", ".join(letters)),
        ]
        return "\n\n".join(parts), [answers[letter].id for letter in letters]

    def _to_write(self, window: int) -> tuple[str, list[str]]:
        own, answers = self._letters[window], self._usable("answer")
        reviews = {letter: turn for letter, turn in self._usable("rank").items() if letter != own}
        standings, _unread = self._count()
        lines = [
            f"Answer {each.letter}: places {', '.join(map(str, each.places)) or '-'}"
            for each in standings
        ]
        parts = [
            f"Your own answer is Answer {own}. The others have reviewed the answers too. {CAUTION}",
            *(
                f"The review by the author of Answer {letter}:\n{quoted(turn.answer.text)}"
                for letter, turn in reviews.items()
            ),
            "The ranking, best first, with the places that each was given. Nobody ranked their "
            "own. Use no answer that is missing here: it was withdrawn.\n" + "\n".join(lines),
            self._tasks.write,
        ]
        return "\n\n".join(parts), [turn.id for turn in (*reviews.values(), *answers.values())]

    def _count(self) -> tuple[list[Standing], list[Turn]]:
        """The ranking, and the reviews in which none could be read."""
        answers, rankings, unread = self._usable("answer"), [], []
        for own, review in self._usable("rank").items():
            shown = [
                letter
                for letter, turn in answers.items()
                if letter != own and turn.answer.text in review.prompt.text
            ]
            # Of a single answer there is only one order.
            ranking = read_ranking(review.answer.text, shown) if len(shown) > 1 else shown
            if ranking is None:
                unread.append(review)
            else:
                rankings.append(ranking)
        return tally(answers, rankings), unread

    def _result(self, written: Turn) -> str:
        """The writer's text, then what only the bridge knows: the names, and who is missing."""
        answers, (standings, unread) = self._usable("answer"), self._count()
        rows = [[_("Answer"), _("Chat"), _("Mean place"), _("Places")], ["---"] * 4]
        for each in standings:
            mean = "-" if each.mean is None else f"{each.mean:.1f}"
            places = ", ".join(map(str, each.places)) or "-"
            rows.append([each.letter, _name(answers[each.letter]), mean, places])
        remarks = [_("Written by {chat}.").format(chat=_name(written))]
        if len(answers) == FEWEST_MEMBERS:
            remarks.append(_("With two answers, each is ranked alone, so the places say nothing."))
        for turn in unread:
            words = _("The ranking by {chat} could not be read, and is not counted.")
            remarks.append(words.format(chat=_name(turn)))
        for turn in self._left:
            words = _("The council went on without {chat} from step {step}: {reason}")
            why = why_unusable(turn).message
            remarks.append(words.format(chat=_name(turn), step=turn.step, reason=why))
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([written.answer.text.rstrip(), "---", table, *remarks])


def _label(stage: Stage, window: int) -> str:
    return f"{stage}-{window}"


def _name(turn: Turn) -> str:
    return f"{turn.site} ({turn.window})"
