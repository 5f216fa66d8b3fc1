"""The batches of a WebChannel long poll: a length, a line feed, that many characters of JSON."""

import codecs
import re
from collections.abc import Iterator
from typing import Any

from dual_bridge.wire.unreadable import Unreadable, check_frame
from dual_bridge.wire.values import parse

_LENGTH = re.compile(r"\s*+(\d{1,9})\r?\n")
_PART_OF_LENGTH = re.compile(r"\s*+\d{0,9}\r?")
_OPENING = re.compile(rb"\s*\d{1,9}\r?\n\[\[\s*\d+\s*,")


def is_webchannel(body: bytes) -> bool:
    return _OPENING.match(body) is not None


class Batches:
    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._pieces: list[str] = []
        self._missing = 0  # characters before the next batch can be whole

    def feed(self, chunk: bytes) -> Iterator[Any]:
        """The payload of each `[sequence, payload]` item."""
        try:
            self._pieces.append(self._decoder.decode(chunk))
        except UnicodeDecodeError:
            raise Unreadable from None
        self._missing -= len(self._pieces[-1])
        if self._missing > 0:
            return
        text, start = "".join(self._pieces), 0
        while length := _LENGTH.match(text, start):
            check_frame(int(length[1]))
            end = length.end() + int(length[1])
            if end > len(text):
                self._missing = end - len(text)
                break
            start = end
            yield from _payloads(parse(text[length.end() : end]))
        if not length and not _PART_OF_LENGTH.fullmatch(text, start):
            raise Unreadable
        self._pieces = [text[start:].lstrip()]


def _payloads(batch: Any) -> list[Any]:
    if not isinstance(batch, list) or not all(isinstance(i, list) and i[1:] for i in batch):
        raise Unreadable
    return [item[1] for item in batch]
