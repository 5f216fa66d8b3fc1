"""Claude's newer transport: one long-lived protobuf stream that carries every turn.

An event upserts messages, their groups and the groups' blocks, or appends to a block.
"""

from itertools import islice

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.claude.turn import Block, ClaudeTurn
from dual_bridge.sites.decoder import Responded
from dual_bridge.sites.ledger import Ledger, guarded
from dual_bridge.wire.connect import Envelopes
from dual_bridge.wire.protobuf import Fields
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable

_UPDATE, _APPEND, _ERROR, _LIMIT, _HEARTBEAT = 1, 2, 3, 4, 6
_USER, _ASSISTANT = 1, 2
_INLINE, _STATUS_ERROR, _EXCEEDED = 1, 5, 3
_NEWEST_BLOCKS = 50
_STOP_REASONS = {
    1: "end_turn",
    2: "max_tokens",
    3: "tool_use",
    4: "refusal",
    5: "stop_sequence",
    8: "conversation_too_long",
    9: "context_window_exceeded",
    10: "user_canceled",
    11: "error",
    13: "user_canceled",
}


class TimelineTurn(ClaudeTurn):
    def __init__(self, conversation: str = "", message: str = "") -> None:
        super().__init__(conversation, message)
        self.groups: dict[str, str] = {}  # the kind of each group's blocks
        self.awaited: set[str] = set()  # groups that a block named before they came
        self.foreign: set[str] = set()  # the groups of other messages
        self.appended: set[str] = set()  # groups whose blocks have grown
        self.heard = False  # its message has shown on the timeline
        self.listened = False  # a timeline was open at some time in its life
        self.over_limit = False

    def goes_on(self) -> bool:
        return self.replied and self.listened

    def goes_unheard(self) -> bool:
        return self.replied and not self.listened

    def abandon(self) -> None:
        if self.goes_unheard():
            self.break_off(errors.STREAM_MISSED())
        super().abandon()

    def finish(self) -> None:
        strays = self.appended - self.groups.keys() - self.foreign
        if any(block.group in strays for block in self.blocks.values()):
            raise Gap  # its group never came, so it may be a part of the answer
        super().finish()

    def has_text(self) -> bool:
        """Asked at every event, so until the end it looks at the newest blocks alone."""
        newest = islice(reversed(self.blocks.values()), None if self.outcome else _NEWEST_BLOCKS)
        return any(block.kind == "text" and block.text for block in newest)

    def give_up(self, problem: Problem) -> None:
        self.fail(errors.RATE_LIMITED() if self.over_limit else problem)


class Timeline:
    """Outlives its streams: the page reopens one that the server has closed."""

    def __init__(self, ledger: Ledger[ClaudeTurn]) -> None:
        self.ledger = ledger
        self.joins_ended = False  # in a saved stream, an answer that is already over counts too
        self._joined: TimelineTurn | None = None  # not announced until it has some text
        self._model = self._last_prompt = ""

    def turns(self) -> list[TimelineTurn]:
        turns = [*self.ledger.newest_first(), self._joined]
        return [turn for turn in turns if isinstance(turn, TimelineTurn) and not turn.outcome]

    def read(self, payload: bytes) -> None:
        event = Fields(payload).message(1)
        if _APPEND in event:
            self._append(event.message(_APPEND), payload)
            self._report(self.turns())
            return
        exceeded = event.message(_LIMIT).number(1) == _EXCEEDED
        if self.joins_ended and (exceeded or _ERROR in event) and not self.turns():
            self._joined = TimelineTurn()
        turns = self.turns()
        if _UPDATE in event:
            turns = self._update(event.message(_UPDATE))
        elif _ERROR in event and turns:
            error = event.message(_ERROR)
            problem = refusals.named(error.text(1), error.text(2))
            if 5 in error:
                problem = refusals.rate_limited(error.message(5).number(1))
            turns[0].fail(problem)
        elif exceeded and turns:
            # It also precedes the end of the last answer that the limit allows.
            turns[0].over_limit = True
            if not turns[0].heard:
                turns[0].fail(errors.RATE_LIMITED())
        elif _HEARTBEAT not in event:
            self._doubt(payload)
        self._report(turns)

    def _doubt(self, payload: bytes) -> None:
        """What is not understood but names a block may have changed it: a snapshot must follow."""
        for turn in self.turns():
            for name, block in islice(reversed(turn.blocks.items()), _NEWEST_BLOCKS):
                if name and name.encode() in payload:
                    block.is_whole = False

    def break_off(self, problem: Problem) -> None:
        turns = self.turns()
        for turn in turns:
            turn.break_off(problem)
        self._report(turns)

    def _report(self, turns: list[TimelineTurn]) -> None:
        joined = self._joined
        if joined and joined.has_text():
            self.ledger.begin(joined)
            self._joined = None
        elif joined and joined.outcome:
            error = joined.outcome.error
            if error and error.code != errors.EMPTY_RESPONSE.code:  # a compaction is empty
                self.ledger.begin(joined)
            self._joined = None
        for turn in turns:
            if turn.heard or turn.outcome:
                self.ledger.report(turn)

    def _update(self, update: Fields) -> list[TimelineTurn]:
        messages = [m for m in update.messages(3) if m.number(3) == _ASSISTANT or 3 not in m]
        self._model = update.message(2).message(6).text(2) or self._model
        for message in update.messages(3):
            self._last_prompt = message.text(1) if message.number(3) == _USER else self._last_prompt
        if messages:
            self._adopt(messages[-1], with_all_state=bool(update.number(1)))
        self._withdraw(messages)
        turns = self.turns()
        for turn in turns:
            ours = next((m for m in messages if m.text(1) == turn.message), None)
            turn.heard |= ours is not None
            turn.model = self._model
            with guarded(turn):
                if ours and update.number(1):
                    turn.groups.clear()
                    turn.blocks.clear()
                _upsert(turn, update)
                self._look_for_end(turn, ours, update)
        return turns

    def _withdraw(self, messages: list[Fields]) -> None:
        refused = {m.text(1) for m in messages if _STOP_REASONS.get(m.number(7)) == "refusal"}
        for turn in self.ledger.ended:
            if turn.message in refused and turn.is_amendable:
                turn.reopen()
                turn.conclude("refusal")
                self.ledger.report(turn)

    def _look_for_end(self, turn: TimelineTurn, message: Fields | None, update: Fields) -> None:
        if message and message.number(6) and message.number(7):
            reason = _STOP_REASONS.get(message.number(7), f"stop reason {message.number(7)}")
            if reason == "error":
                turn.give_up(errors.SITE_GAVE_UP())
            turn.conclude(reason)
        elif turn.message in update.texts(10):
            turn.blocks.clear()
            turn.give_up(errors.SITE_GAVE_UP())
        elif update.message(2).number(3) == _STATUS_ERROR and (turn.heard or not update.number(1)):
            turn.give_up(errors.SITE_GAVE_UP())

    def _adopt(self, message: Fields, with_all_state: bool) -> None:
        """An answer that no known send has named."""
        name, turns = message.text(1), self.turns()
        if name in self.ledger.ended_ids or any(turn.message == name for turn in turns):
            return
        if message.number(3) != _ASSISTANT or (message.number(6) and not self.joins_ended):
            return
        if unnamed := [turn for turn in turns if not turn.message]:
            unnamed[0].message = name
        elif self.joins_ended or not any(turn.key for turn in turns):
            self._joined = TimelineTurn(message=name)
            self._joined.listened = True
            saw_prompt = bool(self._last_prompt) and message.text(11) == self._last_prompt
            self._joined.is_whole = with_all_state or saw_prompt or self.joins_ended

    def _append(self, append: Fields, payload: bytes) -> None:
        if 1 not in append or (2 not in append and 6 not in append):
            self._doubt(payload)
        name, turns = append.text(1), [turn for turn in self.turns() if turn.heard]
        turn = next((turn for turn in turns if name in turn.blocks), None)
        if turn is None:
            if not turns or not append.text(2):
                return
            turn = turns[0]  # its snapshot was missed, and the next one will say whose it is
            turn.blocks[name] = Block("text")
            turn.blocks[name].is_whole = False
        block = turn.blocks[name]
        if block.is_whole:
            block.text.append(append.text(2))
            turn.appended.add(block.group)
        if summary := append.message(6).text(1):
            block.kind = "thinking" if block.kind != "text" else block.kind
            block.summaries.append(summary)


def _upsert(turn: TimelineTurn, update: Fields) -> None:
    regrouped = False
    for given in update.messages(4):
        if given.text(2) == turn.message:
            known = turn.groups.get(given.text(1), "aside")
            inline = given.number(4) == _INLINE if 4 in given else known == "text"
            name, kind = given.text(1), "text" if inline else "aside"
            regrouped |= turn.groups[name] != kind if name in turn.groups else name in turn.awaited
            turn.groups[name] = kind
        elif given.text(2):
            turn.foreign.add(given.text(1))
    for given in update.messages(5):
        name, block = given.text(1), turn.blocks.get(given.text(1))
        group = given.text(2) or (block.group if block else "")
        if block is None or not block.is_whole:
            block = turn.blocks[name] = Block(turn.groups.get(group, "other"), group)
            if group not in turn.groups:
                turn.awaited.add(group)
        if 9 in given:
            block.text = Rope(given.text(9))
    for name in update.texts(12):
        turn.blocks.pop(name, None)
    deleted = set(update.texts(11))
    turn.awaited |= deleted
    turn.foreign |= deleted
    for block in turn.blocks.values() if deleted or regrouped else ():
        if block.group in deleted:
            block.kind = "other"
            turn.groups.pop(block.group, None)
        elif block.group in turn.groups and block.kind != "thinking":
            block.kind = turn.groups[block.group]


class TimelineReply:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._envelopes = Envelopes()
        self.readable = True

    def respond(self, head: Responded) -> None:
        self.readable = head.status < 300

    def feed(self, chunk: bytes) -> None:
        if not self.readable:
            return
        for turn in self._timeline.turns():
            turn.listened = True
        try:
            for is_trailer, payload in self._envelopes.feed(chunk):
                if not is_trailer:
                    self._timeline.read(payload)
        except Unreadable as error:
            self.readable = False
            self._timeline.break_off(error.problem)

    def close(self) -> None:
        for turn in self._timeline.turns():
            self._timeline.ledger.report(turn, broken=True)
