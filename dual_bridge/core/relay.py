"""The relay's rules: what is forwarded, when, and why it pauses or ends.

    off ──start──▶ on ◀──▶ paused          any ──finish──▶ off, or stopped
                   └──▶ ended ──carry_on──▶ on

A turn belongs to the relay if it bears its `run_id`, which only turns begun while it was on do,
or if the person has had the relay start from it.
Forwards leave in the order in which their answers ended.
"""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from pydantic import Field

from dual_bridge.core.allowance import Allowance
from dual_bridge.core.errors import relay as errors
from dual_bridge.core.events import HeldForward, InputReturned, Notice, RelayStatus, RunState
from dual_bridge.core.limits import RELAY_HARD_CAP
from dual_bridge.core.model import Frozen, new_id
from dual_bridge.core.notes import relay as notes
from dual_bridge.core.outline import is_forward, own_words
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.core.prompt import Attachment, Prompt
from dual_bridge.core.quoting import CAUTION, quoted
from dual_bridge.core.repetition import Repetition, holds_phrase
from dual_bridge.core.roles import briefing
from dual_bridge.core.routing import PAIR, Direction, is_blank
from dual_bridge.core.rules import Rules
from dual_bridge.core.run import Due, Policy
from dual_bridge.core.turn import Send, Source, Turn, TurnState

RelayState = Literal["off", "on", "paused", "ended", "stopped"]

_OTHER = {1: 2, 2: 1}
_IMAGE_ALONE = "The other model answered with the attached image."
_CUT = (TurnState.FAILED, TurnState.INCOMPLETE, TurnState.UNCERTAIN)
_PROGRESS: dict[RelayState, RunState] = {
    "on": "running",
    "paused": "halted",
    "ended": "done",
    "off": "stopped",
    "stopped": "stopped",
}
_TARGETS: dict[Direction, tuple[int, ...]] = {"both": (1, 2), "1to2": (2,), "2to1": (1,)}


@dataclass(frozen=True)
class Forward:
    target: int
    text: str
    due: float
    turn_id: str  # whose answer it is
    approved: bool = False
    request: str = ""  # the person's words that it answers
    images: tuple[Attachment, ...] = ()
    id: str = field(default_factory=new_id)


class Backlog(Frozen):
    """The answers that a relay has yet to forward. It is stored, to be carried on after a crash."""

    run_id: str
    turn_ids: tuple[str, ...]
    count: int
    direction: Direction
    step_mode: bool
    in_turn: bool = False
    roles: dict[int, str] = Field(default_factory=dict)


def with_notes(answer: str, notes: Sequence[str]) -> str:
    # For a model, so in one language: the screen's must not steer the conversation's.
    mark = "Note from the person (the user), not from the other model:"
    return answer + "".join(f"\n\n---\n{mark}\n{note}" for note in notes)


def unforwarded(turns: Sequence[Turn], windows: Collection[int] = PAIR) -> list[Turn]:
    """The last answers of these windows, if nothing has been sent since they ended."""
    theirs = [turn for turn in turns if turn.window in windows]
    if not all(turn.state.ended for turn in theirs):
        return []
    sent = [turn for turn in theirs if turn.sent_at is not None or turn.usable]
    last = {turn.window: turn for turn in sent}.values()
    standing = (
        turn
        for turn in last
        if turn.relayable
        and all(other.created_at < (turn.ended_at or 0) for other in last if other is not turn)
    )
    return sorted(standing, key=lambda turn: turn.ended_at or 0)


def _forward_of(turn: Turn, due: float) -> Forward:
    request = "" if is_forward(turn) else own_words(turn)
    text, images = turn.answer.text if turn.usable else _IMAGE_ALONE, turn.answer.images
    return Forward(_OTHER[turn.window], text, due, turn.id, request=request, images=images)


class RelayPolicy(Policy):
    """It is turned on and off for as long as its session lasts."""

    finite: ClassVar[bool] = False
    in_turn: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, None)
        self.state: RelayState = "off"
        self.direction: Direction = "both"
        self.step_mode = False
        self.roles: dict[int, str] = {}
        self._briefed: dict[int, str] = {}  # what each window's chat has been told of its part
        self.allowance = Allowance(rules.limit)
        self.queue: deque[Forward] = deque()
        self.halted: dict[str, Turn] = {}  # turns that did not complete, and wait for the person
        self._ignored: set[str] = set()  # withdrawn once forwarded, or called off
        self._adopted: set[str] = set()  # answers from before it was on, which it was told to take
        self._resumes_by_itself = False  # once no turn is halted
        self._last_forwarded: dict[int, str] = {}
        self._person_notes: list[tuple[int, str]] = []
        self._repetition = Repetition()

    @property
    def active(self) -> bool:
        return self.state in ("on", "paused")

    @property
    def held(self) -> Forward | None:
        """The forward that step mode holds for the person."""
        waits = self.active and self.step_mode and self.queue and not self.queue[0].approved
        return self.queue[0] if waits else None

    @property
    def progress(self) -> RunState:
        return _PROGRESS[self.state]

    @property
    def due(self) -> Due | None:
        """A forward stays here, where it can be paused, until its window could send it at once."""
        if self.state == "on" and self.queue and not self.held:
            return Due(self.queue[0].due, self.queue[0].target)
        return None

    @property
    def can_carry_on(self) -> bool:
        if self.state == "ended":
            return bool(self.queue) and self.allowance.count < RELAY_HARD_CAP
        return self.state == "paused" or bool(self.halted)

    def status(self) -> RelayStatus:
        held = self.held
        return RelayStatus(
            state=self.state,
            count=self.allowance.count,
            limit=self.allowance.limit,
            direction=self.direction,
            step_mode=self.step_mode,
            held=HeldForward(id=held.id, target=held.target, text=held.text) if held else None,
            reason=self.reason,
            can_carry_on=self.can_carry_on,
            in_turn=self.in_turn,
            roles=self.roles,
            run_id=self.run_id,
        )

    def saved(self) -> Backlog | None:
        waiting = [turn.id for turn in self.halted.values() if turn.state is TurnState.COMPLETED]
        waiting += [forward.turn_id for forward in self.queue]
        return self._backlog(waiting) if waiting and self.run_id and self.state != "ended" else None

    def _backlog(self, waiting: Sequence[str]) -> Backlog:
        return Backlog(
            run_id=str(self.run_id),
            turn_ids=tuple(waiting),
            count=self.allowance.count,
            direction=self.direction,
            step_mode=self.step_mode,
            in_turn=self.in_turn,
            roles=self.roles,
        )

    def start(self) -> None:
        if not self.active:
            self._clear()
            self._count_again()
            self.state, self.run_id = "on", new_id()

    def owns(self, turn: Turn) -> bool:
        return super().owns(turn) or (self.run_id is not None and turn.id in self._adopted)

    def start_from(self, turns: Sequence[Turn], now: float) -> bool:
        """Forward the last answers too, which came before it was on. False if there are none."""
        wanted = (t for t in unforwarded(turns) if _OTHER[t.window] in _TARGETS[self.direction])
        answers = [turn for turn in wanted if not self.owns(turn)]
        for turn in answers:
            self._adopted.add(turn.id)
            self.queue.append(_forward_of(turn, now))
        self._settle()
        return bool(answers)

    def finish(self, state: Literal["off", "stopped"]) -> None:
        """Drop everything, and give the person's unsent notes back."""
        self._clear()
        self.state = state
        unsent, self._person_notes = self._person_notes, []
        for text in dict.fromkeys(text for _, text in unsent):
            targets = tuple(dict.fromkeys(target for target, note in unsent if note == text))
            self.notices.append(InputReturned(targets=targets, text=text))

    def stop(self) -> None:
        self.finish("stopped")

    def pause(self, reason: Note | None = None) -> None:
        self._resumes_by_itself = False
        if self.state == "on":
            self.state, self.reason = "paused", reason

    def halt(self, reason: Note | None) -> None:
        """Pause until the turns in `halted` are mended, or the person goes on without them."""
        if self.state == "on":
            self.pause(reason)
            self._resumes_by_itself = True

    def resume(self) -> None:
        if self.state == "paused":
            self._go_on()

    def carry_on(self) -> list[Turn]:
        """Go on, with more forwards if need be. The caller takes up the turns that halted it."""
        if self.state == "ended" and self.queue:
            self.allowance.grant()
            self._repetition = Repetition()
        elif not self.can_carry_on:
            raise BridgeError(errors.NOTHING_TO_CARRY_ON())
        self._go_on()
        return list(self.halted.values())

    def waits_for(self, turn: Turn) -> bool:
        return self.active and turn.id in self.halted

    def restore(self, turns: Sequence[Turn], backlog: Backlog | None) -> None:
        """Offer to carry on with what an earlier process left unforwarded or unfinished."""
        if not turns or turns[-1].step:
            return
        last, by_id = turns[-1], {turn.id: turn for turn in turns}
        halted, count = {}, last.iteration
        if backlog and backlog.run_id == last.run_id:
            # A crash can come between storing a forward and striking it off the backlog.
            left = backlog.turn_ids[max(0, last.iteration - backlog.count) :]
            halted = {id_: by_id[id_] for id_ in left if id_ in by_id}
            count = max(count, backlog.count)
            self.direction, self.step_mode = backlog.direction, backlog.step_mode
            self.roles = backlog.roles
        if last.auto_relay and last.state in _CUT:
            halted[last.id] = last
        if halted:
            self.run_id, self.halted, self._adopted = last.run_id, halted, set(halted)
            self.allowance = Allowance(self.rules.limit, count=count)
            self.reason = notes.WAS_CUT_OFF()
            for turn in turns:
                self._note_briefing(turn, told=turn.arrived)

    def set_rules(self, rules: Rules) -> None:
        self.rules, self.allowance.portion = rules, rules.limit
        self._settle()

    def set_direction(self, direction: Direction) -> None:
        self.direction = direction
        self.queue = deque(each for each in self.queue if each.target in _TARGETS[direction])
        self._settle()

    def set_roles(self, roles: Mapping[int, str]) -> None:
        self.roles = dict(roles)

    def briefed(self, window: int, prompt: Prompt) -> Prompt:
        """The prompt, after the window's role if its chat has yet to hear of that."""
        words = self._briefing(window)
        if not (self.active and words) or self._briefed.get(window) == words:
            return prompt
        return prompt.with_text(f"{words}\n\n{prompt.text}")

    def forget(self, window: int) -> None:
        """The window has another conversation now, in which nothing is a duplicate."""
        self._last_forwarded.pop(window, None)

    def chat_switched(self, window: int, reason: Note) -> None:
        self.forget(window)
        self._briefed.pop(window, None)
        self.pause(reason)

    def add_note(self, targets: tuple[int, ...], text: str) -> None:
        if not (self.active or self.can_carry_on):
            raise BridgeError(errors.RELAY_IS_OFF())
        self._person_notes += [(target, text) for target in targets]

    def resolve(self, forward_id: str, *, skip: bool, text: str | None, now: float) -> None:
        held = self.held
        if held is None or held.id != forward_id:
            raise BridgeError(errors.NOT_HELD())
        self.queue.popleft()
        if not skip:
            self.queue.appendleft(replace(held, text=text or held.text, due=now, approved=True))
        self._settle()

    def take(self) -> list[Send]:
        forward = self.queue.popleft()
        self._last_forwarded[forward.target] = forward.text
        mine = [text for target, text in self._person_notes if target == forward.target]
        self._person_notes = [note for note in self._person_notes if note[0] != forward.target]
        prompt = Prompt(text=with_notes(forward.text, mine))
        if self.briefed(forward.target, prompt) is not prompt:  # a role needs its task
            asked = f"The person asked:\n{forward.request}\n\n" if forward.request else ""
            text = f"{asked}The other model wrote:\n{quoted(forward.text)}\n\n{CAUTION}"
            prompt = self.briefed(forward.target, Prompt(text=with_notes(text, mine)))
        iteration = self.allowance.spend()
        self._settle()
        send = Send(
            window=forward.target,
            prompt=prompt.model_copy(update={"attachments": forward.images}),
            own_words="\n".join(mine),
            iteration=iteration,
            auto_relay=True,
            based_on=(forward.turn_id,),
        )
        return [send]

    def turn_began(self, turn: Turn, replaces: str | None) -> None:
        self._note_briefing(turn, told=True)
        if replaces and turn.auto_relay:
            self._last_forwarded[turn.window] = turn.prompt.text
        if replaces and replaces in self.halted and self.active:
            self._release(replaces)
        elif turn.source in (Source.USER_UI, Source.USER_CHAT_TAB) and not self.active:
            self.queue.clear()  # the conversation has moved on from where the relay ended
            self.halted.clear()
            self.run_id = None
            self._count_again()
        elif turn.source in (Source.USER_UI, Source.USER_CHAT_TAB) and self.owns(turn):
            self._count_again()
            for old in [old for old in self.halted.values() if old.window == turn.window]:
                self._release(old.id)
        elif replaces:
            self.halted.pop(replaces, None)

    def turn_ended(self, turn: Turn, now: float) -> None:
        self._note_briefing(turn, told=turn.arrived)
        if turn.auto_relay and not turn.arrived:
            self.forget(turn.window)
        if not self.owns(turn) or turn.id in self._ignored:
            return
        if self.state == "off":  # restored, and not yet carried on
            self.halted[turn.id] = turn
        elif turn.state is TurnState.COMPLETED:
            self._release(turn.id)
            self._answered(turn, now)
        elif turn.state is TurnState.STOPPED:
            self.pause(notes.STOPPED_IN_TAB(window=turn.window))
        else:
            self.halted[turn.id] = turn
            self.halt(turn.error)

    def turn_withdrawn(self, turn: Turn, called_off: Sequence[Turn]) -> None:
        if not self.owns(turn):
            return
        others = deque(each for each in self.queue if each.turn_id != turn.id)
        has_left = not called_off and len(others) == len(self.queue)
        self._ignored.update(each.id for each in called_off)
        self.queue = others
        self._withdrawn(turn, has_left=has_left)

    def _withdrawn(self, turn: Turn, *, has_left: bool) -> None:
        reason = turn.error or notes.WITHDRAWN(window=turn.window)
        if not has_left or turn.id in self.halted:
            self.halted[turn.id] = turn
            self.halt(reason)
        else:  # another chat has it already, and must not get a second version unasked
            self._ignored.add(turn.id)
            self.pause(reason)

    def _answered(self, turn: Turn, now: float) -> None:
        wanted = _OTHER[turn.window] in _TARGETS[self.direction]
        if wanted and turn.relayable:
            self.queue.append(_forward_of(turn, now + self.rules.debounce_s))
        self._judge(turn, wanted=wanted and not turn.relayable)
        self._settle()

    def _judge(self, turn: Turn, *, wanted: bool) -> None:
        """End the relay if this answer calls for that. `wanted` means it is to be passed on."""
        phrase = self.rules.stop_phrase
        if is_blank(turn.answer.text):
            if wanted:
                self._remark(notes.NOTHING_TO_FORWARD(window=turn.window))
            return
        if holds_phrase(turn.answer.text, phrase):
            self._end(notes.STOP_PHRASE(window=turn.window, phrase=phrase))
        elif self.rules.stop_on_repeat and self._repetition.is_loop(
            turn.prompt.text, turn.answer.text
        ):
            self._end(notes.REPEATING())
        self._settle()

    def _settle(self) -> None:
        """Keep at the head of the queue only what may be sent."""
        while self.state == "on" and self.queue:
            head = self.queue[0]
            if not self.allowance.covers():
                self._end(notes.LIMIT_REACHED(limit=self.allowance.limit))
            elif head.text == self._last_forwarded.get(head.target) and not head.images:
                self.queue.popleft()
                self._remark(notes.DUPLICATE(window=head.target))
            else:
                return

    def _briefing(self, window: int) -> str:
        return briefing(self.roles[window]) if window in self.roles else ""

    def _note_briefing(self, turn: Turn, *, told: bool) -> None:
        words = self._briefing(turn.window)
        if words and turn.prompt.text.startswith(words):
            self._briefed[turn.window] = words if told else ""

    def _remark(self, note: Note) -> None:
        self.notices.append(Notice(note=note))

    def _release(self, turn_id: str) -> None:
        if self.halted.pop(turn_id, None) and not self.halted and self._resumes_by_itself:
            self.resume()

    def _go_on(self) -> None:
        self.state, self.reason, self._resumes_by_itself = "on", None, False
        self._settle()

    def _end(self, reason: Note) -> None:
        if self.active:
            self.state, self.reason = "ended", reason

    def _count_again(self) -> None:
        self.allowance = Allowance(self.rules.limit)
        self._repetition = Repetition()

    def _clear(self) -> None:
        self.queue.clear()
        self.halted.clear()
        self._ignored.clear()
        self._adopted.clear()
        self._briefed.clear()
        self.reason = self.run_id = None


class SingleRelay(RelayPolicy):
    """The relay of one prompt. It ends when nothing is left to forward."""

    finite = True

    def all_turns_ended(self) -> None:
        if self.state == "on" and not (self.queue or self.halted):
            self.state = "ended"
