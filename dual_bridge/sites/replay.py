"""Reading traffic that was saved to a file: one response body, or a WebSocket log."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.sites.base import SiteDecoder
from dual_bridge.sites.decoder import (
    Alive,
    Amended,
    Began,
    Closed,
    Data,
    Ended,
    FrameIn,
    FrameOut,
    Responded,
    Traffic,
)
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at

_STREAM = "saved"
_CHUNK = 64 * 1024
_LINES_TO_JUDGE = 20
_HTTP_HEAD = re.compile(rb"HTTP/[\d.]+ (\d{3})[^\r\n]*\r?\n(?:[^\r\n]+\r?\n)*\r?\n")  # curl -i


def replay(decoder: SiteDecoder[Any], saved: bytes, status: int | None = None) -> Outcome:
    """How the last turn in it ended."""
    decoder.reads_saved = True
    last, outcome = None, None
    for item in _traffic(decoder, saved.removeprefix(codecs.BOM_UTF8), status):
        for update in decoder.feed(_STREAM, item):
            if type(update) is Alive:
                continue
            if isinstance(update, Began):
                last, outcome = update.key, None
            elif isinstance(update, Ended | Amended) and update.key == last:
                outcome = update.outcome
    if last is None:
        return Outcome(state=TurnState.FAILED, error=errors.NO_TURN_SAVED())
    return outcome or decoder.abandon(last)


def _traffic(decoder: SiteDecoder[Any], saved: bytes, status: int | None) -> Iterator[Traffic]:
    while head := _HTTP_HEAD.match(saved):
        saved = saved[head.end() :]
        if not saved.startswith(b"HTTP/"):
            status = status or int(head[1])
    status = status or 200
    if status < 300 and not saved.strip():
        return
    if status < 300 and (frames := _frames(decoder, saved)):
        yield from frames
    else:
        saved = _as_lines(saved)
        decoder.open_saved(_STREAM, saved)
        yield Responded(status)
        yield from (Data(saved[start : start + _CHUNK]) for start in range(0, len(saved), _CHUNK))
    yield Closed()


def _as_lines(saved: bytes) -> bytes:
    """A stream's events may have been saved as one JSON array."""
    events = list_at(parse_or_none(saved)) if saved.lstrip().startswith(b"[") else []
    if not isinstance(at(events, 0), dict):
        return saved
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def _logged(entry: Any) -> FrameIn | FrameOut | None:
    """A frame with its direction, as DevTools or a HAR file notes it."""
    direction = text_at(entry, "direction") or text_at(entry, "type")
    payload = at(entry, "payloadData")
    if payload is None and direction in ("send", "receive"):
        payload = at(entry, "data")
    if payload is None:
        return None
    text = payload if isinstance(payload, str) else json.dumps(payload)
    return FrameOut(text) if direction.lower().startswith(("sen", "out")) else FrameIn(text)


def _frames(decoder: SiteDecoder[Any], saved: bytes) -> Iterable[FrameIn | FrameOut]:
    """Empty, unless it is a WebSocket log: a JSON array of frames, or one frame a line."""
    entries = list_at(parse_or_none(saved)) if saved.lstrip().startswith(b"[") else []
    if any(_logged(entry) or decoder.is_frame(entry) for entry in entries):
        return [_logged(entry) or FrameIn(json.dumps(entry)) for entry in entries]
    lines = filter(bytes.strip, saved.splitlines())
    opening = list(islice(lines, _LINES_TO_JUDGE))
    first = map(parse_or_none, opening)
    if not any(_logged(value) or decoder.is_frame(value) for value in first):
        return []
    return map(_frame_in, map(_text, chain(opening, lines)))


def _frame_in(line: str) -> FrameIn | FrameOut:
    may_be_logged = '"payloadData"' in line or '"data"' in line
    return (_logged(parse_or_none(line)) if may_be_logged else None) or FrameIn(line)


def _text(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return "{"  # damaged, and to be treated as such
