"""Text that grows and shrinks at its end, at a cost that does not depend on its length."""

from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.wire.unreadable import check_answer


class Rope:
    """Kept as UTF-16, like the page's strings: sites count in its units, and split its pairs."""

    __slots__ = ("_length", "_recent", "_units")

    def __init__(self, text: str = "") -> None:
        self._units = bytearray()
        self._recent: list[str] = []  # not yet in `_units`: one conversion serves many pieces
        self._length = 0
        self.append(text)

    def append(self, text: str) -> None:
        length = self._length + len(text)
        if length > MAX_ANSWER_CHARS:
            check_answer(length)
        if text:
            self._length = length
            self._recent.append(text)

    def truncate(self, units: int) -> None:
        del self._all_units()[2 * units :]
        self._length = min(self._length, units)

    def __len__(self) -> int:
        """In characters, but a pair that came in halves counts as two."""
        return self._length

    def __str__(self) -> str:
        return self._all_units().decode("utf-16-le", "surrogatepass")

    def _all_units(self) -> bytearray:
        self._units += "".join(self._recent).encode("utf-16-le", "surrogatepass")
        self._recent.clear()
        return self._units
