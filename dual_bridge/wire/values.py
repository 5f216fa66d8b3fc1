"""JSON of unknown shape: parsed within limits, and read by paths that cannot raise."""

import json
from collections.abc import Set
from typing import Any

from dual_bridge.core.limits import MAX_FRAME_BYTES, MAX_NESTING
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import TooDeep, Unreadable, check_frame

Step = str | int
_decode = json.JSONDecoder().raw_decode  # on a small frame, `loads` costs twice as much


class NotJson(Unreadable):
    pass


def parse(text: str | bytes | bytearray) -> Any:
    if len(text) > MAX_FRAME_BYTES:
        check_frame(len(text))
    try:
        source = text if isinstance(text, str) else text.decode()
        source = source.strip(" \t\r\n\ufeff")
        value, end = _decode(source)
    except RecursionError:
        raise TooDeep from None
    except ValueError:
        raise NotJson from None
    if end < len(source):
        raise NotJson
    if end > 2 * MAX_NESTING and source.count("[") + source.count("{") > MAX_NESTING:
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


def _item(value: Any, step: Step) -> Any:
    if type(value) is list and isinstance(step, int) and -len(value) <= step < len(value):
        return value[step]
    return None


# These run many times a frame, so each walks its path itself: a further call doubles the cost.


def at(value: Any, *path: Step) -> Any:
    """What stands at `path`, or None."""
    for step in path:
        if (value := value.get(step) if type(value) is dict else _item(value, step)) is None:
            break
    return value


def text_at(value: Any, *path: Step) -> str:
    for step in path:
        if (value := value.get(step) if type(value) is dict else _item(value, step)) is None:
            return ""
    return value if type(value) is str else str(value) if type(value) is Rope else ""


def list_at(value: Any, *path: Step) -> list[Any]:
    for step in path:
        if (value := value.get(step) if type(value) is dict else _item(value, step)) is None:
            break
    return value if type(value) is list else []


def dict_at(value: Any, *path: Step) -> dict[str, Any]:
    for step in path:
        if (value := value.get(step) if type(value) is dict else _item(value, step)) is None:
            break
    return value if type(value) is dict else {}


def int_at(value: Any, *path: Step) -> int | None:
    """Sites write one field as a number here and as digits there."""
    found = at(value, *path)
    if type(found) not in (int, float, str):
        return None
    try:
        return int(found)
    except (ValueError, OverflowError):
        return None


def texts_at(value: Any, *path: Step) -> list[str]:
    """The strings of a list."""
    return [str(item) for item in list_at(value, *path) if type(item) in (str, Rope)]


def piece_at(value: Any, *path: Step) -> str:
    """A piece of an answer. Anything there but text means that the format has changed."""
    found = at(value, *path)
    if found is not None and type(found) is not str:
        raise Unreadable
    return found or ""


def holds_text(value: Any, key: str) -> bool:
    """Whether text stands under this key at any depth: a frame that does must not be skipped."""
    children = value.values() if isinstance(value, dict) else list_at(value)
    return bool(text_at(value, key)) or any(holds_text(child, key) for child in children)


def has_other_text(value: dict[str, Any], known: Set[str]) -> bool:
    """Asked where the field for a piece of text is missing: whether the piece may have moved."""
    return any(text_at(value, key) for key in value.keys() - known)
