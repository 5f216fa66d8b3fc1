"""The open turns of one tab, and the updates that are owed for them. Everything is bounded."""

from collections import deque
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.sites.decoder import Alive, Amended, Began, Broken, Ended, TurnKey, Update
from dual_bridge.sites.reading import Reading
from dual_bridge.wire.unreadable import Unreadable

R = TypeVar("R", bound=Reading)
JOINED = Began("", action="joined")
_MAX_OPEN = 16
_REMEMBERED_IDS = 512
_AMENDABLE = 4


class guarded:
    """What cannot be read ends the turn. A class, since it is entered for every frame."""

    __slots__ = ("_turn",)

    def __init__(self, turn: Reading) -> None:
        self._turn = turn

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if error is None or not isinstance(error, Unreadable):
            return False
        self._turn.break_off(error.problem)
        return True


class Ledger(Generic[R]):
    def __init__(self) -> None:
        self.open: dict[TurnKey, R] = {}
        self.updates: list[Update] = []
        # Late or replayed traffic of an ended turn must not begin it again.
        self.ended_ids: deque[str] = deque(maxlen=_REMEMBERED_IDS)
        # Newest first. A shared stream or a history reply may still amend these.
        self.ended: deque[R] = deque(maxlen=_AMENDABLE)
        self._alive = Alive("")  # the last one, to be used again
        self._keys = count(1)
        self._unfinished = ("", "")  # the last answer that was cut short, by conversation

    def take_updates(self) -> list[Update]:
        updates, self.updates = self.updates, []
        return updates

    def newest_first(self) -> list[R]:
        return list(reversed(self.open.values()))

    def in_conversation(self, conversation: str) -> R | None:
        """Its newest open turn; failing that, one that could be."""
        turns = self.newest_first()
        exact = [turn for turn in turns if turn.conversation == conversation]
        possible = [turn for turn in turns if not (turn.conversation and conversation)]
        return next(iter(exact + possible), None)

    def begin(self, turn: R, began: Began = JOINED) -> R:
        if len(self.open) >= _MAX_OPEN:
            oldest = next(iter(self.open))
            self.updates.append(Ended(oldest, self.abandon(oldest)))
        turn.key = str(next(self._keys))
        if began.action == "continue":
            turn.continues = True
            conversation, text = self._unfinished
            turn.head = text if conversation == turn.conversation else ""
        self.open[turn.key] = turn
        self.updates.append(replace(began, key=turn.key, prompt=well_formed(began.prompt)))
        return turn

    def report(self, turn: R, *, broken: bool = False) -> None:
        """Say that the turn has ended, or else that it lives, or that its stream broke."""
        if turn.key not in self.open:
            self._report_change(turn, broken)
        elif turn.outcome:
            self.ended_ids.extend(filter(None, turn.ids()))
            self.updates.append(Ended(turn.key, self._forget(turn, turn.outcome)))
        elif broken:
            self.updates.append(Broken(turn.key, turn.goes_unheard()))
        else:
            turn.replied = True
            if self._alive.key != turn.key:
                self._alive = Alive(turn.key)
            if not self.updates or self.updates[-1] is not self._alive:
                self.updates.append(self._alive)

    def _report_change(self, turn: R, broken: bool) -> None:
        if not turn.reported:
            return
        if broken:
            turn.abandon()
        # An answer that goes on past its marker is unfinished, which is said once.
        if not turn.outcome and turn.reported.state is not TurnState.COMPLETED:
            return
        outcome = turn.outcome or turn.unfinished()
        if outcome is not turn.reported and outcome != turn.reported:
            self.updates.append(Amended(turn.key, outcome))
        turn.reported = outcome

    def stop(self, turn: R | None) -> None:
        if turn:
            turn.stop()
            self.report(turn)

    def abandon(self, key: TurnKey) -> Outcome:
        turn = self.open.get(key)
        if turn is None:
            return Outcome(state=TurnState.UNCERTAIN)
        with guarded(turn):
            turn.settle()
        if turn.outcome:
            self.ended_ids.extend(filter(None, turn.ids()))
        turn.abandon()
        assert turn.outcome
        return self._forget(turn, turn.outcome)

    def _forget(self, turn: R, outcome: Outcome) -> Outcome:
        del self.open[turn.key]
        turn.reported = outcome
        self.ended.appendleft(turn)
        # Only where the site itself cut it is the text known to reach the place of the cut.
        cut = outcome.error is not None and outcome.error.code == "LENGTH_LIMIT"
        whole = cut and (turn.head or not turn.continues)
        self._unfinished = (turn.conversation, outcome.text if whole else "")
        return outcome
