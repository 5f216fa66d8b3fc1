"""A turn's topic on the shared WebSocket: a chain of items, each a piece of SSE text."""

from collections.abc import Iterator
from typing import Any

from dual_bridge.sites.chatgpt.source import Source
from dual_bridge.wire.records import Record, Records
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import list_at, parse_or_none, text_at

_TOP = "event: delta_encoding"
_MAX_HELD = 10_000


def messages_in(frame: Any) -> list[Any]:
    messages = []
    for entry in frame if type(frame) is list else [frame]:
        if type(entry) is dict:
            if "reply" in entry:
                messages += list_at(entry, "reply", "catchups")
            if entry.get("type") in ("message", "conversation-update"):
                messages.append(entry)
    return messages


def _sse_of(encoded: str) -> bytes:
    """An item's last event is whole once it is JSON, also without its line end."""
    text = encoded.encode("utf-8", "backslashreplace")
    if encoded[-1:] == "\n":
        return text
    last = text.rpartition(b"\n")[2]
    data = last.removeprefix(b"data:").strip() if last.startswith(b"data:") else b""
    is_whole = data == b"[DONE]" or (data and isinstance(parse_or_none(data), dict | str))
    return text + b"\n" if is_whole else text


class Topic:
    def __init__(self) -> None:
        self.source = Source()
        self._records = Records()
        self._seen: set[str] = set()
        # Ids and texts, by the parent that they wait for; the page may fetch it.
        self._held: dict[str, tuple[str, str]] = {}

    @property
    def has_gap(self) -> bool:
        return bool(self._held)

    def add(self, item: dict[str, Any]) -> Iterator[Record]:
        if type(text := item.get("encoded_item")) is not str:
            raise Unreadable
        name, parent = text_at(item, "stream_item_id"), text_at(item, "parent_stream_item_id")
        seen = self._seen
        if parent == name:
            parent = ""  # ids that are missing, or blanked in a saved log, show no order
        elif name in seen:
            return
        if parent and parent not in seen and (seen or not text.startswith(_TOP)):
            self._held[parent] = name, text
            if "message_stream_complete" in text or len(self._held) > _MAX_HELD:
                raise Gap
            return
        while True:
            if name:
                seen.add(name)
            yield from self._records.feed(_sse_of(text))
            if name not in self._held:
                return
            name, text = self._held.pop(name)

    def close(self) -> Iterator[Record]:
        if self._held:
            raise Gap
        return self._records.close()
