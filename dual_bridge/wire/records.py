"""A body as JSON records, whether it is SSE, NDJSON, numbered lines, Connect or one document.

Sites answer one request in any of these, under any content type, so the bytes decide.
"""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dual_bridge.wire.connect import FLAGS, Envelopes
from dual_bridge.wire.unreadable import Unreadable, check_frame
from dual_bridge.wire.values import NotJson, parse

DONE = "[DONE]"
TRAILER = "trailer"  # the event of a Connect stream's last envelope
# Comments (also a person's), other SSE fields, and the guard and length lines of Google's batches.
_FRAMING = re.compile(rb"(:|#|//).*|(id|retry):.*|\)\]\}'|\d+|data", re.S)
_OTHER_FIELD = re.compile(rb"[\w-]+:[^{}\"]*")
_NUMBERED = re.compile(rb"(\d{1,3}):(.*)", re.S)
_KEEP_ALIVE = re.compile(rb"[\d\s:.+TZ-]*|ping|pong|keep.?alive|heartbeat", re.I)


@dataclass(slots=True)  # not frozen, which would triple the cost of making one
class Record:
    value: Any
    event: str = ""


class NotRecords(Unreadable):
    """The body is something else, such as a page of HTML."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self.body = body


class Records:
    """Yields each record as its line ends. A damaged one raises; a last, cut one is dropped."""

    def __init__(self) -> None:
        self._lines: deque[bytes] = deque()
        self._line = bytearray()  # one that has not ended yet
        self._after_cr = False
        self._event = ""
        self._data = bytearray()  # the lines of an event that is not yet JSON
        self._document: bytearray | None = None
        self._framed = False
        self._numbered = False  # lines of NUMBER:JSON, whose number is the event
        self._envelopes: Envelopes | None = None
        self._begun = False

    def feed(self, chunk: bytes) -> Iterator[Record]:
        """What a failure left unread comes first in the next call, which may bring no bytes."""
        if chunk and not self._begun:
            self._begun, self._envelopes = True, Envelopes() if chunk[0] in FLAGS else None
        if self._envelopes:
            for is_trailer, payload in self._envelopes.feed(chunk):
                yield Record(parse(payload), TRAILER if is_trailer else "")
            return
        if chunk:
            self._split(chunk)
        lines = self._lines
        while lines:
            if record := self._read_line(lines.popleft()):
                yield record

    def _split(self, chunk: bytes) -> None:
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr, lines = chunk[-1:] == b"\r", chunk.splitlines()
        rest = lines.pop() if lines and chunk[-1] not in b"\r\n" else b""
        if self._line and lines:
            lines[0] = bytes(self._line) + lines[0]
            self._line.clear()
        self._lines += lines
        if rest:
            self._line += rest
            check_frame(len(self._line))

    def close(self) -> Iterator[Record]:
        yield from () if self._envelopes else self.feed(b"")
        try:
            record = self._read_line(bytes(self._line)) if self._line else None
        except NotJson:
            return
        if record:
            yield record
        elif self._document is not None:
            try:
                yield Record(parse(self._document))
            except NotJson:
                raise NotRecords(bytes(self._document)) from None

    def _read_line(self, line: bytes) -> Record | None:
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if self._document is not None:
            self._document += line + b"\n"
            check_frame(len(self._document))
        elif not line:
            return self._end_event() if self._data or self._event else None
        elif line[:5] == b"data:":
            self._framed = True
            return self._add_data(line[5:].lstrip())
        elif line[0] in b"{[":
            return self._bare(line)
        elif (self._numbered or not self._framed) and (numbered := _NUMBERED.fullmatch(line)):
            self._framed = self._numbered = True
            return Record(parse(numbered[2]), numbered[1].decode())
        elif line[:6] == b"event:":
            event = line[6:].strip().decode("utf-8", "replace")
            if "data:" in event or "{" in event:  # a line end was lost, and with it an event
                raise NotJson
            record = self._end_event() if self._data else None
            self._framed, self._event = True, event
            return record
        elif not (_FRAMING.fullmatch(line) or (self._framed and _OTHER_FIELD.fullmatch(line))):
            return self._bare(line)
        return None

    def _add_data(self, data: bytes) -> Record | None:
        # No need to wait for the blank line, which saved bodies often lack: JSON ends itself.
        if not self._data:
            try:
                value = DONE if data == b"[DONE]" else parse(data)
            except NotJson:
                pass
            else:
                event, self._event = self._event, ""
                return Record(value, event)
        self._data += data + b"\n" if data else b""
        check_frame(len(self._data))
        return None

    def _end_event(self) -> Record | None:
        data, event = bytes(self._data).strip(), self._event
        self._data.clear()
        self._event = ""
        if not data:
            return None
        try:
            return Record(parse(data), event)
        except NotJson:
            if event == "error":
                return Record({"error": data.decode(errors="replace")}, event)
            may_hold_text = event in ("", "message") or "delta" in event or data.startswith(b"{")
            if may_hold_text and not _KEEP_ALIVE.fullmatch(data):
                raise
            return None

    def _bare(self, line: bytes) -> Record | None:
        try:
            record = Record(parse(line))
        except NotJson:
            if self._framed:
                raise
            self._document = bytearray(line + b"\n")
            return None
        if self._data:
            raise NotJson
        self._framed = True
        return record
