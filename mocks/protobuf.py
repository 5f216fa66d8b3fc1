"""Protocol buffers without a schema: fields go by number."""

from collections.abc import Mapping
from typing import TypeAlias

Value: TypeAlias = "int | str | Message | list[Message]"
Message: TypeAlias = Mapping[int, Value]


def encode(message: Message) -> bytes:
    out = b""
    for number, value in message.items():
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, int):
                out += _varint(number << 3) + _varint(one)
            else:
                data = one.encode() if isinstance(one, str) else encode(one)
                out += _varint(number << 3 | 2) + _varint(len(data)) + data
    return out


def field(data: bytes, *path: int) -> bytes | None:
    """Read down a path, in a message whose fields are all strings or messages."""
    at = 0
    while path and at < len(data):
        tag, at = _read_varint(data, at)
        size, at = _read_varint(data, at)
        if tag >> 3 == path[0]:
            return field(data[at : at + size], *path[1:])
        at += size
    return None if path else data


def repeated(data: bytes, outer: int, number: int) -> list[bytes]:
    """Every field of that number in the message `outer`."""
    data, at, found = field(data, outer) or b"", 0, []
    while at < len(data):
        tag, at = _read_varint(data, at)
        size, at = _read_varint(data, at)
        if tag >> 3 == number:
            found.append(data[at : at + size])
        at += size
    return found


def text_field(data: bytes, *path: int) -> str:
    return (field(data, *path) or b"").decode()


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    if data[at] < 128:
        return data[at], at + 1
    rest, end = _read_varint(data, at + 1)
    return data[at] & 127 | rest << 7, end
