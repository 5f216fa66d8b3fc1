"""Protobuf read by field number. Sites publish no schema for a library to compile."""

from typing import Any

from dual_bridge.wire.unreadable import Unreadable

Schema = dict[int, Any]  # by field: str, int, a Schema, or a list of one Schema if it repeats

_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise Unreadable


class Fields:
    """One message. Those inside it are parsed only when asked for."""

    def __init__(self, data: bytes = b"") -> None:
        self._numbers: dict[int, int] = {}
        self._bytes: dict[int, list[bytes]] = {}
        position = 0
        while position < len(data):
            tag, position = _varint(data, position)
            field, kind = tag >> 3, tag & 7
            if kind == _VARINT:
                self._numbers[field], position = _varint(data, position)
            elif kind == _BYTES:
                size, start = _varint(data, position)
                position = start + size
                self._bytes.setdefault(field, []).append(data[start:position])
            elif kind in _FIXED_SIZES:
                position += _FIXED_SIZES[kind]
            else:
                raise Unreadable
            if position > len(data) or not field:
                raise Unreadable

    def __contains__(self, field: int) -> bool:
        return field in self._bytes or field in self._numbers

    def number(self, field: int) -> int:
        return self._numbers.get(field, 0)

    def texts(self, field: int) -> list[str]:
        try:
            return [data.decode() for data in self._bytes.get(field, ())]
        except UnicodeDecodeError:
            raise Unreadable from None

    def text(self, field: int) -> str:
        return (self.texts(field) or [""])[-1]

    def messages(self, field: int) -> list["Fields"]:
        return [Fields(data) for data in self._bytes.get(field, ())]

    def message(self, field: int) -> "Fields":
        return Fields(b"".join(self._bytes.get(field, ())))

    def as_array(self, schema: Schema) -> list[Any]:
        """The fields of the schema in Google's JSON form, where field n is item n - 1."""
        items: list[Any] = [None] * max(schema)
        for field, kind in schema.items():
            if field not in self:
                continue
            if (kind is int) != (field in self._numbers):
                raise Unreadable
            if kind is int or kind is str:
                items[field - 1] = self.number(field) if kind is int else self.text(field)
            elif isinstance(kind, list):
                items[field - 1] = [each.as_array(kind[0]) for each in self.messages(field)]
            else:
                items[field - 1] = self.message(field).as_array(kind)
        return items
