"""A turn's topic on the shared WebSocket: a chain of items, each a piece of SSE text."""

from collections.abc import Iterator
from typing import Any

from dual_bridge.sites.chatgpt.source import Source
from dual_bridge.wire.records import Record, Records
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, list_at, parse_or_none, piece_at, text_at

_MAX_HELD = 10_000


def messages_in(frame: Any) -> Iterator[Any]:
    for entry in frame if isinstance(frame, list) else [frame]:
        yield from list_at(entry, "reply", "catchups")
        if at(entry, "type") in ("message", "conversation-update"):
            yield entry


def _sse_of(item: Any) -> bytes:
    """An item's last event is whole once it is JSON, also without its line end."""
    text = piece_at(item, "encoded_item").encode(errors="backslashreplace")
    last = text.rpartition(b"\n")[2]
    data = last.removeprefix(b"data:").strip() if last.startswith(b"data:") else b""
    is_whole = data == b"[DONE]" or (data and isinstance(parse_or_none(data), dict | str))
    return text + b"\n" if is_whole else text


class Topic:
    def __init__(self) -> None:
        self.source = Source()
        self._records = Records()
        self._seen: set[str] = set()
        self._held: dict[str, Any] = {}  # by the parent they wait for; the page may fetch it

    @property
    def has_gap(self) -> bool:
        return bool(self._held)

    def add(self, item: Any) -> Iterator[Record]:
        if at(item, "encoded_item") is None:
            raise Unreadable
        parent, text = text_at(item, "parent_stream_item_id"), piece_at(item, "encoded_item")
        if parent == text_at(item, "stream_item_id"):
            parent = ""  # ids that are missing, or blanked in a saved log, show no order
        elif text_at(item, "stream_item_id") in self._seen:
            return
        is_top = not self._seen and text.startswith("event: delta_encoding")
        if parent and parent not in self._seen and not is_top:
            self._held[parent] = item
            if "message_stream_complete" in text or len(self._held) > _MAX_HELD:
                raise Gap
            return
        while item:
            if name := text_at(item, "stream_item_id"):
                self._seen.add(name)
            yield from self._records.feed(_sse_of(item))
            item = self._held.pop(name, None)

    def close(self) -> Iterator[Record]:
        if self._held:
            raise Gap
        return self._records.close()
