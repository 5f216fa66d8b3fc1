"""JSON as models write it. A fault is repaired only if it has one reading and changes no value.

Repaired: bare keys, trailing commas, raw control characters in a string, and a string in which no
backslash forms an escape. A JSON5 parser would not do: it reads `\\d` as `d`.
"""

import json
import math
import re
from typing import Any

from dual_bridge.core.limits import MAX_NESTING
from dual_bridge.core.plain import well_formed

_SPACE = re.compile(r"\s*+")
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"', re.DOTALL)
_ESCAPE = re.compile(r'\\(?:(["\\/bfnrt]|u[0-9a-fA-F]{4})|(.))', re.DOTALL)
_SCALAR = re.compile(
    r"true|false|null|-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
)
_BARE_KEY = re.compile(r"[A-Za-z_$][\w$]*+")
# Python, Markdown and shells all drop a backslash before these, so it may not be meant.
_DOUBTFUL_ESCAPES = "'_`\n"


class BadJson(Exception):
    """`at` is how far the text was read; at its very end, the value is merely unfinished."""

    def __init__(self, reason: str, at: int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at


def skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def read_whole(text: str) -> Any:
    value, end = read_value(text, 0)
    if text[end:].strip():
        raise BadJson("text follows the JSON value", end)
    return value


def read_value(text: str, at: int, depth: int = 0) -> tuple[Any, int]:
    """The value that begins at `at`, and where it ends."""
    at = skip_space(text, at)
    if depth > MAX_NESTING:
        raise BadJson("the JSON is nested too deeply", at)
    if text.startswith(("{", "["), at):
        return _container(text, at, depth)
    if text.startswith('"', at):
        return _string(text, at)
    if not (scalar := _SCALAR.match(text, at)):
        raise _unexpected(text, at)
    value = json.loads(scalar[0])
    if isinstance(value, float) and not math.isfinite(value):
        raise BadJson("a number is out of range", scalar.end())
    return value, scalar.end()


def _container(text: str, at: int, depth: int) -> tuple[Any, int]:
    closer = "}" if text[at] == "{" else "]"
    members: dict[str, Any] = {}
    items: list[Any] = []
    at = skip_space(text, at + 1)
    while not text.startswith(closer, at):
        if closer == "}":
            key, at = _key(text, at)
            if key in members:
                raise BadJson("an object has the same key twice", at)
            members[key], at = read_value(text, at, depth + 1)
        else:
            item, at = read_value(text, at, depth + 1)
            items.append(item)
        at = skip_space(text, at)
        if text.startswith(",", at):
            at = skip_space(text, at + 1)
        elif not text.startswith(closer, at):
            raise _unexpected(text, at)
    return (members if closer == "}" else items), at + 1


def _key(text: str, at: int) -> tuple[str, int]:
    if text.startswith('"', at):
        key, at = _string(text, at)
    elif bare := _BARE_KEY.match(text, at):
        key, at = bare[0], bare.end()
    else:
        raise _unexpected(text, at)
    at = skip_space(text, at)
    if not text.startswith(":", at):
        raise _unexpected(text, at)
    return key, at + 1


def _string(text: str, at: int) -> tuple[str, int]:
    if not (match := _STRING.match(text, at)):
        raise BadJson("a string is never closed", len(text))
    escapes = _ESCAPE.findall(match[1])
    invalid = [other for _, other in escapes if other]
    if not invalid:
        value: str = json.loads(match[0], strict=False)
    elif len(invalid) == len(escapes) and not any(c in _DOUBTFUL_ESCAPES for c in invalid):
        value = match[1]
    else:
        raise BadJson("a string has a backslash that is not doubled", match.end())
    if well_formed(value) != value:
        raise BadJson("a string has half of a surrogate pair", match.end())
    return value, match.end()


def _unexpected(text: str, at: int) -> BadJson:
    if at >= len(text):
        return BadJson("the JSON is not complete", len(text))
    near = text[max(0, at - 20) : at + 20]
    return BadJson(f"the JSON is not valid near {json.dumps(near, ensure_ascii=False)}", at)
