"""The "v1" delta encoding: edits to numbered documents, with whatever repeats left out."""

from typing import Any

from dual_bridge.wire.patch import Document, steps
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, text_at

# An edit here that does not fit cannot have lost any of the answer.
_ASIDE = ["message", "metadata"]


def is_delta(value: Any) -> bool:
    return isinstance(value, dict) and ("v" in value or "o" in value) and "type" not in value


class Deltas:
    def __init__(self) -> None:
        self._documents: dict[int, Document] = {}
        self._last: dict[str, Any] = {"c": 0, "p": "", "o": "add"}
        self._text: Rope | None = None  # where a bare piece goes; nearly every delta is one

    def extend(self, piece: str) -> bool:
        """Take the text of a bare `{"v": …}`, if it plainly goes on a message's content."""
        if self._text is None:
            return False
        self._text.append(piece)
        return True

    def apply(self, delta: dict[str, Any]) -> Any:
        """Returns the document that was edited."""
        last, self._text = self._last, None
        for key in last.keys() & delta.keys():
            last[key] = delta[key]
        if not isinstance(last["c"], int):
            raise Unreadable
        if last["c"] not in self._documents:
            self._documents[last["c"]] = Document()
        document = self._documents[last["c"]]
        _edit(document, text_at(last, "o"), steps(last["p"]), delta.get("v"))
        if not isinstance(document.value, dict | None):
            raise Unreadable  # text with no path: the delta that set one was missed
        if last["o"] == "append" and last["p"].startswith("/message/content/"):
            self._text = document.appended_to
        return document.value


def _edit(document: Document, operation: str, path: list[str], value: Any) -> None:
    if operation == "patch":
        if not isinstance(value, list):
            raise Unreadable
        for member in value:
            inner = steps(at(member, "p") or "")
            _edit(document, text_at(member, "o"), path + inner, at(member, "v"))
        return
    try:
        document.apply(operation, path, value)
    except Unreadable:
        if path[:2] != _ASIDE or "fallbackMarkdown" in path or document.value is None:
            raise
