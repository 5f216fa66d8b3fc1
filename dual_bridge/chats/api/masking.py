"""An endpoint may quote the key back; what it says is stored, shown and relayed without it."""

from dual_bridge.core.plain import printable

MASK = "[key]"
_DETAIL_CHARS = 300
_KEY_PIECE = 8
# Local servers are given words such as "ollama" for a key, and an answer may well use those.
_SHORTEST_SECRET = 16


def masked(text: str, key: str | None, *, cut: bool = False) -> str:
    """With `cut`, the text may end inside the key, and that beginning is left off too."""
    if not key or len(key) < _SHORTEST_SECRET:
        return text
    text = text.replace(key, MASK)
    if cut:
        for length in range(len(key) - 1, _KEY_PIECE - 1, -1):
            if text.endswith(key[:length]):
                return text[:-length]
    return text


def quotable(text: str, key: str | None) -> str:
    """An endpoint's words as one short line, without the key or a piece of it."""
    pieces = set()
    if key:
        pieces = {key[i : i + _KEY_PIECE] for i in range(max(1, len(key) - _KEY_PIECE + 1))}
    words = text.split(maxsplit=_DETAIL_CHARS)[:_DETAIL_CHARS]
    line = " ".join(MASK if any(piece in word for piece in pieces) else word for word in words)
    line = printable(line).rstrip(".")
    return line if len(line) <= _DETAIL_CHARS else line[:_DETAIL_CHARS] + "…"
