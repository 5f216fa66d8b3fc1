"""Edits to a JSON document, in place. One that does not fit means a missed one, and raises."""

from collections.abc import Sequence
from typing import Any

from dual_bridge.core.limits import MAX_NESTING
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, TooDeep, Unreadable


def steps(path: Any) -> list[str]:
    """A JSON pointer, with or without its first slash."""
    if not isinstance(path, str):
        raise Unreadable
    parts = path.removeprefix("/").split("/") if path else []
    if "~" not in path:
        return parts
    return [part.replace("~1", "/").replace("~0", "~") for part in parts]


class Document:
    """A string that has been edited is held as a Rope: read it with `text_at`."""

    def __init__(self) -> None:
        self._root: dict[str, Any] = {"": None}
        self.appended_to: Rope | None = None  # by the last edit, if it appended to a string

    @property
    def value(self) -> Any:
        return self._root[""]

    def apply(self, operation: str, path: Sequence[str], value: Any) -> None:
        self.appended_to = None
        parent, key = self._find(path)
        present = key in parent if isinstance(parent, dict) else key < len(parent)
        old = parent[key] if present else None
        if operation == "remove":
            if not path:
                parent[key] = None
            elif present:
                del parent[key]
        elif operation in ("add", "replace", "append", "truncate"):
            if operation == "append":
                value = _appended(old, value)
                self.appended_to = value if type(value) is Rope else None
            elif operation == "truncate":
                value = _truncated(old, value)
            if isinstance(parent, list) and (operation == "add" or not present):
                parent.insert(key, value)
            else:
                parent[key] = value
        else:
            raise Unreadable

    def _find(self, path: Sequence[str]) -> tuple[Any, Any]:
        if len(path) > MAX_NESTING:
            raise TooDeep
        if path and self.value is None:
            raise Gap
        parent: Any = self._root
        key: Any = ""
        for step in path:
            if type(parent) is dict:
                child = parent.get(key)
            else:
                if key == len(parent):
                    parent.append(None)
                child = parent[key]
            if child is None:
                child = parent[key] = [] if step in ("0", "-") else {}
            if type(child) is dict:
                parent, key = child, step
            elif type(child) is list:
                parent, key = child, _index(step, len(child))
            else:
                raise Gap
        return parent, key


def _index(step: str, length: int) -> int:
    try:
        index = length if step == "-" else int(step)
    except ValueError:
        raise Unreadable from None
    if not -length <= index <= length:
        raise Gap
    return index + length if index < 0 else index


def _appended(old: Any, value: Any) -> Any:
    if isinstance(old, (Rope, str)):
        if not isinstance(value, str):
            raise Unreadable
        old = old if isinstance(old, Rope) else Rope(old)
        old.append(value)
    elif isinstance(old, list):
        old.extend(value if isinstance(value, list) else [value])
    elif isinstance(old, dict) and isinstance(value, dict):
        old.update(value)
    else:
        return value
    return old


def _truncated(old: Any, length: Any) -> Any:
    if not isinstance(length, int) or length < 0:
        raise Unreadable
    if isinstance(old, list):
        del old[length:]
    elif isinstance(old, str | Rope):
        old = old if isinstance(old, Rope) else Rope(old)
        old.truncate(length)
    return old
