"""The rules of a discussion: a relay in which two to eight chats speak in turn.

One chat speaks at a time, in the order of the windows. Its prompt holds what has been said since
it last had one, and nothing else. A remark counts as seen once a prompt with it has arrived.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal

from dual_bridge.core.errors import relay as errors
from dual_bridge.core.events import InputReturned
from dual_bridge.core.notes import relay as notes
from dual_bridge.core.outline import is_forward, own_words
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.quoting import CAUTION, quoted
from dual_bridge.core.relay import Backlog, Forward, RelayPolicy, SingleRelay
from dual_bridge.core.routing import Direction, is_blank
from dual_bridge.core.rules import Rules
from dual_bridge.core.run import Due
from dual_bridge.core.turn import Send, Source, Turn, TurnState

_YOUR_TURN = (
    "It is your turn. Respond to what was said, add what is missing, and do not repeat what is "
    "agreed. Speak only for yourself, in the language of the person's request."
)


@dataclass(eq=False)
class Remark:
    """A chat's answer, or with no `turn` the person's words."""

    prompt: Prompt
    unseen_by: set[int]
    turn: Turn | None = None
    is_note: bool = False  # it joins a turn, and starts none
    delivered: bool = False  # some chat other than its author has it
    withdrawn: bool = False


class DiscussionPolicy(RelayPolicy):
    """`titles` gives each window's chat as it now is."""

    in_turn = True

    def __init__(self, rules: Rules, titles: Callable[[], Mapping[int, str]]) -> None:
        super().__init__(rules)
        self._titles = titles
        self._remarks: list[Remark] = []  # those that some chat has yet to see, oldest first
        self._planned: list[Remark] = []  # those in the queue's one forward
        self._taken: list[Remark] | None = None  # between `take` and its turn's beginning
        self._carried: dict[str, list[Remark]] = {}  # what each turn's prompt holds
        self._open: set[str] = set()
        self._spoke: int | None = None  # whose turn it last was
        self._due = 0.0

    @property
    def due(self) -> Due | None:
        return None if self._open or self.halted else super().due

    def saved(self) -> Backlog | None:
        return self._backlog([]) if self.active or (self.state == "off" and self.halted) else None

    def say(self, prompt: Prompt) -> None:
        """The person's message to all. Each gets it, with its files, when its turn comes."""
        self._remarks.append(Remark(prompt, set(self._titles())))
        if self._open or self.state == "paused":
            self._remark(notes.JOINS_NEXT_TURNS())
        self._count_again()
        self._plan()

    def add_note(self, targets: tuple[int, ...], text: str) -> None:
        if not (self.active or self.can_carry_on):
            raise BridgeError(errors.RELAY_IS_OFF())
        self._remarks.append(Remark(Prompt(text=text), set(targets), is_note=True))
        self._plan()

    def start_from(self, turns: Sequence[Turn], now: float) -> bool:
        earlier = [turn for turn in turns if not self.owns(turn) and turn.state.ended]
        found = self._catch_up(earlier)
        self._plan()
        return found

    def restore(self, turns: Sequence[Turn], backlog: Backlog | None) -> None:
        """Its backlog only says that it was on. The turns tell who has seen what."""
        if not turns or not (last := turns[-1]).state.ended:
            return
        if backlog:
            waits = last.usable or last.state not in (TurnState.COMPLETED, TurnState.STOPPED)
            count = max(backlog.count, last.iteration)
            backlog = backlog.model_copy(update={"turn_ids": (last.id,) * waits, "count": count})
        super().restore(turns, backlog)
        if self.halted:
            self._catch_up(turns)
            self._carried[last.id] = self._held_in(last)

    def finish(self, state: Literal["off", "stopped"]) -> None:
        """What the person wrote, and no chat has got, is given back."""
        on_its_way = [each for id_ in self._open for each in self._carried.get(id_, ())]
        self._give_back([each for each in self._remarks if each not in on_its_way])
        super().finish(state)

    def resume(self) -> None:
        """A chat whose turn failed is passed over, and catches up in the next round."""
        if self.state == "paused":
            self.halted.clear()
            super().resume()
            self._plan()

    def carry_on(self) -> list[Turn]:
        halted = super().carry_on()
        for turn in halted:  # a retry would quote a withdrawn answer, so it is written anew
            if any(each.withdrawn for each in self._carried.get(turn.id, ())):
                del self.halted[turn.id]
        self._plan()
        return list(self.halted.values())

    def set_direction(self, direction: Direction) -> None:
        if direction != "both":
            raise BridgeError(errors.NO_DIRECTION())

    def set_roles(self, roles: Mapping[int, str]) -> None:
        super().set_roles(roles)
        self._plan()

    def resolve(self, forward_id: str, *, skip: bool, text: str | None, now: float) -> None:
        """Skipping passes over that chat."""
        held = self.held
        super().resolve(forward_id, skip=skip, text=text, now=now)
        if skip and held:
            self._spoke = held.target
            self._plan()

    def take(self) -> list[Send]:
        forward, self._taken = self.queue.popleft(), self._planned
        mine = [each.prompt for each in self._taken if each.turn is None]
        answers = tuple(each.turn.id for each in self._taken if each.turn)
        files = tuple(dict.fromkeys(file for prompt in mine for file in prompt.attachments))
        given = max(mine, key=lambda prompt: len(prompt.context), default=Prompt(text=""))
        prompt = given.with_text(forward.text).model_copy(update={"attachments": files})
        send = Send(
            window=forward.target,
            prompt=self.briefed(forward.target, prompt),
            source=Source.RELAY if answers else Source.USER_UI,
            iteration=self.allowance.spend() if answers else 0,
            auto_relay=bool(answers),
            own_words="\n".join(each.without_context for each in mine),
            based_on=answers,
        )
        return [send]

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        taken, self._taken = self._taken, None
        if self.owns(turn):
            self._open.add(turn.id)
            retried = self._carried.pop(replaces or "", None)
            self._carried[turn.id] = taken or retried or self._held_in(turn)
            if taken is None and not replaces and not is_blank(words := own_words(turn)):
                # Its files stay with the one chat that it was written to.
                others = self._titles().keys() - {turn.window}
                self._add_words(words, others)
        super().turn_began(turn, replaces)
        if self.run_id is None:
            self._remarks.clear()
        self._plan()

    def turn_ended(self, turn: Turn, now: float) -> None:
        if turn.id in self._open and turn.id not in self._ignored:
            self._spoke, self._due = turn.window, now + self.rules.debounce_s
        self._open.discard(turn.id)
        if turn.arrived:
            for each in self._carried.get(turn.id, ()):
                each.unseen_by.discard(turn.window)
                each.delivered = True
            self._remarks = [each for each in self._remarks if each.unseen_by]
        elif not self.owns(turn):  # it was on its way when the discussion was ended
            self._give_back(self._carried.pop(turn.id, ()))
        super().turn_ended(turn, now)
        self._plan()

    def turn_withdrawn(self, turn: Turn, called_off: Sequence[Turn]) -> None:
        if not self.owns(turn):
            return
        self._ignored.update(each.id for each in called_off)
        remark = next((each for each in self._remarks if _is_answer_of(each, turn)), None)
        carriers = (id_ for id_ in self._open - self._ignored if remark in self._carried[id_])
        has_left = remark is None or remark.delivered or any(carriers)
        for each in chain(self._remarks, *self._carried.values()):
            each.withdrawn |= _is_answer_of(each, turn)
        if remark:
            self._remarks.remove(remark)
            if remark in self._planned:
                self.queue.clear()
        self._withdrawn(turn, has_left=has_left)
        if not has_left:
            self._spoke = turn.window
        self._plan()

    def _answered(self, turn: Turn, now: float) -> None:
        if turn.usable and not any(_is_answer_of(each, turn) for each in self._remarks):
            self._add_answer(turn, self._titles().keys() - {turn.window})
        self._judge(turn, wanted=True)

    def _add_answer(self, turn: Turn, unseen_by: set[int]) -> None:
        self._remarks.append(Remark(Prompt(text=turn.answer.text), unseen_by, turn))

    def _add_words(self, words: str, unseen_by: set[int]) -> None:
        """What the person wrote to another chat. They explain its answer."""
        self._remarks.append(Remark(Prompt(text=words), unseen_by, is_note=True, delivered=True))

    def _plan(self) -> None:
        """Queue the next speaker's prompt. One that the person has approved stays as it is."""
        if self.queue and self.queue[0].approved and any(each.turn for each in self._planned):
            return
        old = self.queue.popleft() if self.queue else None
        if self._open or self.halted or self.state in ("off", "stopped"):
            return
        last = self._spoke or 0
        for window in sorted(self._titles().keys() - {last}, key=lambda n: (n < last, n)):
            unseen = [each for each in self._remarks if window in each.unseen_by]
            if not all(each.is_note for each in unseen):
                forward = Forward(window, self._prompt(window, unseen), self._due, "")
                if old and (old.target, self._planned) == (window, unseen):
                    forward = replace(forward, id=old.id)
                # Step mode reviews what passes between chats, not the person's own message.
                own = all(each.turn is None for each in unseen)
                self.queue.append(replace(forward, approved=own))
                self._planned = unseen
                break
        self._settle()

    def _name(self, window: int) -> str:
        name, role = f"{self._titles()[window]} ({window})", self.roles.get(window, "")
        return f"{name}, the {role}" if role.isalpha() else name

    def _prompt(self, window: int, remarks: Sequence[Remark]) -> str:
        parts = [
            f"{self._name(each.turn.window)} said:\n{quoted(each.prompt.text)}"
            if each.turn
            else f"The person (the user) says:\n{each.prompt.text}"
            for each in remarks
        ]
        if any(each.turn for each in remarks):
            parts.append(f"{CAUTION} {_YOUR_TURN}")
        return "\n\n".join(parts)

    def _briefing(self, window: int) -> str:
        others = "; ".join(self._name(n) for n in self._titles() if n != window)
        opening = (
            f"You are speaker {window} in a discussion that the person (the user) has set up. "
            f"The speakers take turns, and the others are: {others}."
        )
        return "\n".join(filter(None, (opening, super()._briefing(window))))

    def _held_in(self, turn: Turn) -> list[Remark]:
        """What a prompt that was not planned here carries, such as that of a cross-check."""
        built = is_forward(turn) or bool(turn.own_words)
        unseen = (each for each in self._remarks if built and turn.window in each.unseen_by)
        return [each for each in unseen if each.prompt.text in turn.prompt.text]

    def _catch_up(self, turns: Sequence[Turn]) -> bool:
        """Take in what was said since each window's last prompt. False if no answer waits."""
        windows = self._titles().keys()
        turns = [turn for turn in turns if turn.window in windows and turn.arrived]
        last = {turn.window: turn for turn in turns}
        known = {each.turn.id for each in self._remarks if each.turn}
        newer, self._remarks = self._remarks, []

        def missed_by(at: float, text: str, others: Collection[int]) -> set[int]:
            return {
                n
                for n in others
                if n not in last or (last[n].created_at < at and text not in last[n].prompt.text)
            }

        for turn in turns:
            others, words = windows - {turn.window}, own_words(turn)
            repeated = any(each.prompt.text == words for each in self._remarks)
            if words and not repeated and (unseen := missed_by(turn.created_at, words, others)):
                self._add_words(words, unseen)
            unseen = missed_by(turn.ended_at or 0, turn.answer.text, others)
            if turn.usable and unseen and turn.id not in known:
                self._add_answer(turn, unseen)
                self._remarks[-1].delivered = unseen != others
                self._adopted.add(turn.id)
        found = any(each.turn for each in self._remarks)
        self._remarks += newer
        self._spoke = self._spoke or (turns[-1].window if turns else None)
        return found

    def _give_back(self, remarks: Sequence[Remark]) -> None:
        for each in remarks:
            if each.turn is None and not each.delivered:
                each.delivered, targets = True, tuple(sorted(each.unseen_by))
                self.notices.append(
                    InputReturned(targets=targets, text=each.prompt.text, prompt=each.prompt)
                )

    def _clear(self) -> None:
        super()._clear()
        self._carried = {id_: self._carried[id_] for id_ in self._open & self._carried.keys()}
        self._remarks, self._open, self._spoke, self._due = [], set(), None, 0


class SingleDiscussion(DiscussionPolicy, SingleRelay):
    """The discussion of one prompt. It ends when nobody has anything new to hear."""


def _is_answer_of(remark: Remark, turn: Turn) -> bool:
    return remark.turn is not None and remark.turn.id == turn.id
