"""Text that grows and shrinks at its end, at a cost that does not depend on its length."""

from dual_bridge.wire.unreadable import check_answer


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


class Rope:
    """Kept as UTF-16, like the page's strings: sites count in its units, and split its pairs."""

    __slots__ = ("_length", "_units")

    def __init__(self, text: str = "") -> None:
        self._units = bytearray()
        self._length = 0
        self.append(text)

    def append(self, text: str) -> None:
        check_answer(self._length + len(text))
        self._length += len(text)
        self._units += _utf16(text)

    def truncate(self, units: int) -> None:
        del self._units[2 * units :]
        self._length = min(self._length, units)

    def __len__(self) -> int:
        """In characters, but a pair that came in halves counts as two."""
        return self._length

    def __bool__(self) -> bool:
        return bool(self._units)

    def __str__(self) -> str:
        return self._units.decode("utf-16-le", "surrogatepass")
