"""The shape of what a tab receives during the test turn, whether or not a decoder knows it."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dual_bridge.chrome.connection import Session
from dual_bridge.chrome.tap import Tap
from dual_bridge.doctor.masking import masked, shape_of
from dual_bridge.sites.decoder import (
    Data,
    FrameIn,
    Opened,
    RequestHead,
    Responded,
    StreamId,
    Traffic,
)
from dual_bridge.sites.profile import Profile
from dual_bridge.sites.registry import new_decoder
from dual_bridge.wire.records import Record, Records
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import NotJson, parse

_MAX_STREAMS = 40
_MAX_BYTES = 500_000
_MAX_SHAPES = 60
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_ASSET = re.compile(r"\.(m?js|css|map|svg|png|jpe?g|gif|webp|ico|woff2?|ttf)$")


@dataclass
class _Stream:
    request: RequestHead | None = None  # a WebSocket has none
    status: int | None = None
    size: int = 0
    pieces: list[bytes] = field(default_factory=list)


class Recording:
    """Holds bodies in memory only. Headers, queries and what the page sends are never kept."""

    def __init__(self, session: Session, profile: Profile) -> None:
        self._decoder = new_decoder(profile.name)
        self._streams: dict[StreamId, _Stream] = {}
        Tap(session, profile, self._wants, self._take, lambda stream, fault: None)

    def _wants(self, request: RequestHead) -> bool:
        return len(self._streams) < _MAX_STREAMS and not _ASSET.search(request.path)

    def _take(self, stream_id: StreamId, item: Traffic) -> None:
        if isinstance(item, Opened | FrameIn) and len(self._streams) < _MAX_STREAMS:
            request = item.request if isinstance(item, Opened) else None
            self._streams.setdefault(stream_id, _Stream(request))
        if not (stream := self._streams.get(stream_id)):
            return
        if isinstance(item, Responded):
            stream.status = item.status
        elif isinstance(item, Data | FrameIn):
            piece = item.chunk if isinstance(item, Data) else item.payload.encode(errors="replace")
            if stream.size < _MAX_BYTES:
                stream.pieces.append(piece[:_MAX_BYTES])
            stream.size += len(piece)

    def shapes(self) -> list[dict[str, Any]]:
        return [self._shape(stream) for stream in self._streams.values() if stream.size]

    def _shape(self, stream: _Stream) -> dict[str, Any]:
        about: dict[str, Any] = {"transport": "websocket"}
        if request := stream.request:
            about = {
                "transport": "http",
                "method": request.method if request.method in _METHODS else None,
                "path": masked(request.path),
                "status": stream.status,
                "decoded": bool(self._decoder and self._decoder.wants(request)),
            }
        counts: Counter[str] = Counter()
        framing = "frames" if not request else _framing(b"".join(stream.pieces))
        try:
            for record in _body_records(stream) if request else _frame_records(stream):
                counts[json.dumps([masked(record.event), shape_of(record.value)])] += 1
        except Unreadable:
            framing += ", not all JSON"
        records = [
            {"count": count, **dict(zip(("event", "shape"), json.loads(shape), strict=True))}
            for shape, count in list(counts.items())[:_MAX_SHAPES]
        ]
        return {**about, "bytes": stream.size, "framing": framing, "records": records}


def _framing(body: bytes) -> str:
    if re.search(rb"^data:", body, re.MULTILINE):
        return "events"
    return "binary" if b"\0" in body else "lines"


def _body_records(stream: _Stream) -> Iterator[Record]:
    records = Records()
    for piece in stream.pieces:
        yield from records.feed(piece)
    yield from records.close()


def _frame_records(stream: _Stream) -> Iterator[Record]:
    for frame in stream.pieces:
        value: Any = "text"
        with contextlib.suppress(NotJson):
            value = parse(frame.lstrip(b"0123456789"))  # Socket.IO's packet type
        yield Record(value)
