"""Masking by allowance: only known words of markup and protocols survive, so no secret can."""

import functools
import itertools
import re
import tomllib
from importlib import resources
from typing import Any

from dual_bridge.config.profiles import shipped_profiles
from dual_bridge.wire.records import DONE
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import NotJson, parse

MASK = "*"

_MAX_NAME = 200
_MAX_DEPTH = 12
_MAX_ITEMS = 40
_KEPT_SIGNS = " -_./#[]()='\",:>~+^$"
_PIECES = re.compile(r"[^\W_]+|.", re.DOTALL)
_CAMEL_CASE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SMALL = re.compile(r"[vh]\d|\d")  # a version, a heading, or a place in a list
# Under any other key a string may be chat text, and chat text may consist of known words.
_NAMING_KEY = re.compile(
    r"(^|_)(type|role|status|state|phase|channel|event|kind|action|reason|recipient)$|^(o|p|op)$",
    re.IGNORECASE,
)
_FREE_KEY = re.compile(r"[\s@]")


@functools.cache
def _known_words() -> frozenset[str]:
    words = resources.files("dual_bridge.doctor").joinpath("words.toml").read_text("utf-8")
    return frozenset(" ".join([*tomllib.loads(words).values(), *shipped_profiles()]).split())


def _is_known(word: str) -> bool:
    known = _known_words()
    if word.lower() in known:
        return True
    parts = _CAMEL_CASE.findall(word)
    return "".join(parts) == word and all(len(p) > 1 and p.lower() in known for p in parts)


def masked(name: str) -> str:
    """A selector, path, key or class list, with a star for each run of unknown words."""
    pieces = _PIECES.findall(name[:_MAX_NAME])
    kept = []
    for at, piece in enumerate(pieces):
        # Anywhere but after a slash, a digit may be part of an id or an address.
        small = _SMALL.fullmatch(piece) and (piece[0].isalpha() or pieces[at - 1 : at] == ["/"])
        kept.append(piece if small or piece in _KEPT_SIGNS or _is_known(piece) else MASK)
    return re.sub(r"\*(?:[-_.:/ ]*\*)+", MASK, "".join(kept))


def shape_of(value: Any, key: str = "", depth: int = 0) -> Any:
    """A JSON value's structure: its known keys, and in place of its values their types."""
    if depth > _MAX_DEPTH:
        return "<deeper>"
    if isinstance(value, dict):
        return {
            _key_shape(name): shape_of(inner, _place(value, name), depth + 1)
            for name, inner in itertools.islice(value.items(), _MAX_ITEMS)
        }
    if isinstance(value, list):
        shapes = [shape_of(each, "", depth + 1) for each in value[:_MAX_ITEMS]]
        # In a mixed list, it is the place that gives an item its meaning.
        return shapes[:1] if all(each == shapes[0] for each in shapes) else shapes
    if isinstance(value, str):
        return _string_shape(value, key, depth)
    return value if value is None or isinstance(value, bool) else "<number>"


def _key_shape(key: str) -> str:
    return MASK if _FREE_KEY.search(key) else masked(key)


def _place(record: dict[str, Any], key: str) -> str:
    """The value of a patch stands under the last key of its path."""
    path = record.get("p")
    return path.rpartition("/")[2] if key == "v" and isinstance(path, str) else key


def _string_shape(text: str, key: str, depth: int) -> Any:
    if not text or text == DONE:
        return text
    if _NAMING_KEY.search(key) and not _FREE_KEY.search(text):
        return masked(text)
    # Some sites wrap their records in a string.
    wrapped = re.search(r"\A\s*([\[{].*)|^data: *(.*)", text, re.MULTILINE)
    try:
        if wrapped and isinstance(inner := parse((wrapped[1] or wrapped[2]).encode()), dict | list):
            return {"<json>": shape_of(inner, "", depth + 1)}
    except (NotJson, Unreadable, UnicodeError):
        pass
    return "<string>"
