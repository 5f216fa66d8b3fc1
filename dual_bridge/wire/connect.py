"""The envelopes of a Connect stream: a flag byte, a 4-byte length, a payload."""

import zlib
from collections.abc import Iterator

from dual_bridge.core.limits import MAX_FRAME_BYTES
from dual_bridge.wire.unreadable import Unreadable, check_frame

_HEAD = 5
_GZIP, _TRAILER = 1, 2
FLAGS = range((_GZIP | _TRAILER) + 1)


def is_enveloped(body: bytes) -> bool:
    return len(body) >= _HEAD and body[0] in FLAGS and body[1] == 0


def gunzip(payload: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=31)
    try:
        inflated = inflater.decompress(payload, MAX_FRAME_BYTES + 1)
    except zlib.error:
        raise Unreadable from None
    check_frame(len(inflated))
    if not inflater.eof:
        raise Unreadable
    return inflated


class Envelopes:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, chunk: bytes) -> Iterator[tuple[bool, bytes]]:
        """Each whole payload, and whether it is the JSON trailer."""
        self._buffer += chunk
        while len(self._buffer) >= _HEAD:
            flags, size = self._buffer[0], int.from_bytes(self._buffer[1:_HEAD])
            if flags not in FLAGS:
                raise Unreadable
            check_frame(size)
            if len(self._buffer) < _HEAD + size:
                return
            payload = bytes(self._buffer[_HEAD : _HEAD + size])
            del self._buffer[: _HEAD + size]
            yield bool(flags & _TRAILER), gunzip(payload) if flags & _GZIP else payload
