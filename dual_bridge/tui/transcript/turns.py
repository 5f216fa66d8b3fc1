"""A window's turns in a transcript, together with what its tab already held."""

import re
import time
from collections.abc import Sequence
from itertools import takewhile

from dual_bridge.core.events import TabTranscript
from dual_bridge.core.model import new_id
from dual_bridge.core.turn import Turn
from dual_bridge.i18n import _
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.transcript.message import Content, Message, Role
from dual_bridge.tui.transcript.view import Transcript

KEPT_MESSAGES = 1000


def _gist(text: str) -> str:
    """What is left of a text both as it was sent and as a page shows it."""
    return re.sub(r"[\W_]+", "", text[:2000])[:200] or text.strip()


def _turn_id(message: Message) -> str | None:
    return message.content.turn.id if message.content.turn else None


class Turns:
    def __init__(self, transcript: Transcript, captions: Captions) -> None:
        self._transcript, self._captions = transcript, captions
        self._turns: dict[str, Turn] = {}  # oldest first
        self._live: dict[str, Turn] = {}
        self._held: TabTranscript | None = None
        self.more_stored = False
        self.oldest: str | None = None  # the turn at which the history's next page ends

    @property
    def live(self) -> bool:
        return bool(self._live)

    @property
    def newest_first(self) -> list[Turn]:
        return list(reversed(self._turns.values()))

    @property
    def last_sent(self) -> Turn | None:
        return next((t for t in reversed(self._turns.values()) if t.sent_at is not None), None)

    def above(self, remark: Content) -> Turn | None:
        """The turn that a remark in the transcript follows."""
        contents = (message.content for message in self._transcript.messages)
        turns = [each.turn for each in takewhile(lambda each: each is not remark, contents)]
        return next(filter(None, reversed(turns)), None)

    def clear(self) -> None:
        self._turns, self._live, self._held = {}, {}, None
        self.more_stored, self.oldest = False, None
        self._transcript.clear()

    def show(self, turn: Turn) -> None:
        if turn.id not in self._turns:
            self._make_room()
        self._turns[turn.id] = self._live[turn.id] = turn
        if turn.state.ended:
            del self._live[turn.id]
        contents = self._contents(turn)
        self._transcript.drop(key for key, content in contents.items() if not content)
        above = None
        for key, content in contents.items():
            if content:
                self._transcript.put(key, content, after=above)
                above = key

    def _contents(self, turn: Turn) -> dict[str, Content | None]:
        return self._captions.in_column(turn)

    def tick(self) -> None:
        for turn in list(self._live.values()):
            self.show(turn)

    def reword(self) -> None:
        """Write the headings and remarks anew, after a change of language or of a mark."""
        for turn in list(self._turns.values()):
            self.show(turn)
        self._merge_held()

    def show_older(self, turns: Sequence[Turn], *, more: bool) -> None:
        older = {turn.id: turn for turn in turns if turn.id not in self._turns}
        self._turns, self.more_stored = older | self._turns, more
        self.oldest = turns[0].id if turns else self.oldest
        self._transcript.put_older(
            (key, content)
            for turn in older.values()
            for key, content in self._contents(turn).items()
            if content
        )
        self._merge_held()

    def say(self, role: Role, text: str, source: str = "") -> None:
        self._make_room()
        messages = self._transcript.messages
        if not (
            messages and messages[-1].content.role == role and messages[-1].content.text == text
        ):
            self._transcript.put(new_id(), Content(role, text, source, time.time()))

    def _make_room(self) -> None:
        """Let the oldest messages go, unless the reader has scrolled back."""
        messages = self._transcript.messages
        if len(messages) <= KEPT_MESSAGES or not self._transcript.following:
            return
        old = set(takewhile(lambda m: _turn_id(m) not in self._live, messages[:-KEPT_MESSAGES]))
        gone = set(filter(None, map(_turn_id, old)))
        self._transcript.drop(m.key for m in messages if m in old or _turn_id(m) in gone)
        self._turns = {id: turn for id, turn in self._turns.items() if id not in gone}
        self._held = None  # it was placed by turns that may be gone
        if gone:
            self.more_stored, self.oldest = True, next(iter(self._turns), None)

    def show_held(self, held: TabTranscript) -> None:
        self._transcript.drop(m.key for m in self._transcript.messages if m.key.startswith("tab:"))
        self._held = held
        self._merge_held()

    def _merge_held(self) -> None:
        """Put the tab's exchanges where they belong, leaving out those that are turns here."""
        if not (held := self._held):
            return
        twins = self._twins(held)
        first, name = min(twins, default=0), self._captions.window_name(held.window)
        for number, exchange in enumerate(held.exchanges):
            keys = (f"tab:{number}:prompt", f"tab:{number}:answer")
            # What precedes the oldest loaded turn is probably in the pages not loaded yet.
            if number in twins or (number < first and self.more_stored):
                self._transcript.drop(keys)
                continue
            later = min((n for n in twins if n > number), default=None)
            before = None if later is None else f"{twins[later].id}:prompt"
            source = _("already in the tab")
            if exchange.prompt:
                prompt = Content("user", exchange.prompt, source)
                self._transcript.put(keys[0], prompt, before=before)
            if exchange.text:
                answer = Content("model", exchange.text, source, name=name, speaker=held.window)
                self._transcript.put(keys[1], answer, before=before)

    def _twins(self, held: TabTranscript) -> dict[int, Turn]:
        """For each of the tab's exchanges that the panel has already, its turn."""
        candidates = [
            (turn, _gist(turn.prompt.text), _gist(turn.answer.text))
            for turn in self._turns.values()
            if turn.sent_at is not None
            and turn.created_at <= held.time
            and (turn.url is None or held.url in (None, turn.url))
        ]
        twins = {}
        for number, exchange in reversed(list(enumerate(held.exchanges))):
            prompt, text = _gist(exchange.prompt), _gist(exchange.text)
            best = max(
                reversed(candidates),
                key=lambda c: 2 * (c[1] == prompt) + (c[2] == text),
                default=None,
            )
            if best and (best[1] == prompt or (best[2] == text and len(text) >= 40)):
                twins[number] = best[0]
                candidates.remove(best)
        return twins
