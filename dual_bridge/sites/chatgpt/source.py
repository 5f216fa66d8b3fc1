"""One telling of a turn: the messages that its events have built so far.

A turn can be told more than once (by the POST, the socket, a resume), each time from the top.
"""

from itertools import islice
from typing import Any

from dual_bridge.sites.chatgpt.deltas import Deltas
from dual_bridge.sites.chatgpt.messages import ends_turn, is_hidden, is_visible, role
from dual_bridge.wire.unreadable import Gap
from dual_bridge.wire.values import at, text_at

_LOOK_BACK = 50  # only hidden messages stand between an answer and the next prompt


def _is_piece(event: Any) -> bool:
    return type(event) is dict and len(event) == 1 and type(event.get("v")) is str


class Source:
    def __init__(self) -> None:
        self.deltas = Deltas()
        self.handed_off = False
        self.has_header = False
        self.was_done = False
        self._documents: dict[tuple[object, ...], Any] = {}
        self._kept: dict[int, Any] = {}  # by identity; holding them keeps their ids unique
        self._events: list[int] = []  # hashes, by which a resume's repeats are known
        self._offset: int | None = None
        self._repeating: int | None = None

    def messages(self) -> list[Any]:
        return [at(document, "message") for document in self._documents.values()]

    def latest_answers(self) -> list[Any]:
        newest = islice(reversed(self._documents.values()), _LOOK_BACK)
        return [message for each in newest if is_visible(message := at(each, "message"))]

    def keep(self, document: Any) -> bool:
        """Whether it is new. A later version of a message takes the place of the earlier."""
        message = at(document, "message")
        if id(document) in self._kept or not isinstance(message, dict):
            return False
        # More than the id, which saved traffic often has blanked.
        kind = [text_at(message, key) for key in ("id", "recipient", "channel")]
        key = (
            *kind,
            role(message),
            text_at(message, "content", "content_type"),
            is_hidden(message),
        )
        if key not in self._documents and role(message) == "user" and not is_hidden(message):
            self._forget_earlier_turns()
        self._kept.pop(id(self._documents.get(key)), None)
        self._documents[key] = self._kept[id(document)] = document
        return True

    def _forget_earlier_turns(self) -> None:
        """A stream may tell the conversation again before it comes to the new prompt."""
        if any(map(ends_turn, self.latest_answers())):
            self._documents.clear()

    def resume_at(self, offset: int) -> None:
        self._offset, self._repeating, self.handed_off = offset, None, False
        self.was_done = False

    def take_piece(self, event: Any) -> bool:
        """A fast path for the usual event, a bare piece of text. False if it does not apply."""
        if self._offset is not None or self._repeating is not None or not _is_piece(event):
            return False
        if not self.deltas.extend(event["v"]):
            return False
        self._events.append(hash(event["v"]))
        return True

    def is_new(self, event: Any) -> bool:
        """Count an event. After a resume, those that we have and the page had not are skipped."""
        mark, events = hash(event["v"] if _is_piece(event) else repr(event)), self._events
        if self._offset is not None:
            offset, self._offset = self._offset, None
            position = offset - self.has_header
            if 0 <= position < len(events) and events[position] == mark:
                self._repeating = position
            elif len(events) > 1 and events[0] == mark:
                self._repeating = 0
            elif len(events) not in (position, offset):
                raise Gap
        if self._repeating is not None and self._repeating < len(events):
            if events[self._repeating] != mark:
                raise Gap
            self._repeating += 1
            return False
        self._repeating = None
        events.append(mark)
        return True
