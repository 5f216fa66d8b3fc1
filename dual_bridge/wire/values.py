"""JSON of unknown shape: parsed within limits, and read by paths that cannot raise."""

import json
from collections.abc import Set
from typing import Any

from dual_bridge.core.limits import MAX_NESTING
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import TooDeep, Unreadable, check_frame

Step = str | int


class NotJson(Unreadable):
    pass


def parse(text: str | bytes | bytearray) -> Any:
    check_frame(len(text))
    try:
        source = text if isinstance(text, str) else text.decode("utf-8-sig")
        value = json.loads(source)
    except RecursionError:
        raise TooDeep from None
    except ValueError:
        raise NotJson from None
    if source.count("[") + source.count("{") > MAX_NESTING:
        _check_depth(value)
    return value


def parse_or_none(text: str | bytes | bytearray) -> Any:
    try:
        return parse(text)
    except Unreadable:
        return None


def _check_depth(value: Any) -> None:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            child
            for node in level
            for child in (node.values() if isinstance(node, dict) else node)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise TooDeep


def at(value: Any, *path: Step) -> Any:
    """What stands at `path`, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: Any, *path: Step) -> str:
    found = at(value, *path)
    return str(found) if isinstance(found, str | Rope) else ""


def list_at(value: Any, *path: Step) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def dict_at(value: Any, *path: Step) -> dict[str, Any]:
    found = at(value, *path)
    return found if isinstance(found, dict) else {}


def int_at(value: Any, *path: Step) -> int | None:
    """Sites write one field as a number here and as digits there."""
    found = at(value, *path)
    if isinstance(found, bool) or not isinstance(found, int | float | str):
        return None
    try:
        return int(found)
    except (ValueError, OverflowError):
        return None


def texts_at(value: Any, *path: Step) -> list[str]:
    """The strings of a list."""
    return [str(item) for item in list_at(value, *path) if isinstance(item, str | Rope)]


def piece_at(value: Any, *path: Step) -> str:
    """A piece of an answer. Anything there but text means that the format has changed."""
    found = at(value, *path)
    if not isinstance(found, str | None):
        raise Unreadable
    return found or ""


def holds_text(value: Any, key: str) -> bool:
    """Whether text stands under this key at any depth: a frame that does must not be skipped."""
    children = value.values() if isinstance(value, dict) else list_at(value)
    return bool(text_at(value, key)) or any(holds_text(child, key) for child in children)


def has_other_text(value: dict[str, Any], known: Set[str]) -> bool:
    """Asked where the field for a piece of text is missing: whether the piece may have moved."""
    return any(text_at(value, key) for key in value.keys() - known)
