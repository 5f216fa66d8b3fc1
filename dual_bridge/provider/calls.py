"""Finds the tool calls in an answer, in one pass.

A call is a JSON object between the lines [CALL] and [/CALL]. Models damage the markers far more
often than the object, so one marker is enough. Markers in code, quotations, reasoning or a result
block do not count. The first thing after a call that is not a new call ends the batch: whatever
follows may rest on results that the model has imagined.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dual_bridge.provider.lenient_json import BadJson, read_value, read_whole, skip_space
from dual_bridge.provider.tools import Call

MAX_CALLS = 24
_MAX_AFTERWORD_CHARS = 600  # a remark after the calls; more than this is an imagined run

_WORD = r"(?:(?:TOOL|FUNCTION)[ _-]?)?CALL"
_LEFT = r"(?:\*\*|\\)?[\[【]{1,2} ?"
_RIGHT = r"\\?[\]】]{1,2}(?:\*\*)?(?!\()"
_ATTRIBUTES = r"""(?P<attributes>(?:[ :#]{1,3}[\w.-]{1,80}(?:=["']?[\w.-]{1,80}["']?)?){0,3}) ?"""
_OPENER = re.compile(f"{_LEFT}{_WORD}{_ATTRIBUTES}{_RIGHT}", re.IGNORECASE)
_CLOSER = re.compile(f"{_LEFT}(?:/|END[ _]){_WORD}{_ATTRIBUTES}{_RIGHT}", re.IGNORECASE)
_RESULT = re.compile(rf"{_LEFT}(?:TOOL[ _])?RESULT\b[^\]\n]{{0,120}}\](?!\()", re.IGNORECASE)
_RESULT_END = re.compile(r"\[/(?:TOOL[ _])?RESULT\b", re.IGNORECASE)
_MARKER_START = re.compile(
    rf"(?<=[\[【])(?= ?(?:/|END[ _])?(?:{_WORD}|(?:TOOL[ _])?RESULT)\b[^\]】\n]{{0,250}}[\]】])",
    re.IGNORECASE,
)
_NAMED = re.compile(r"""\b(?:name|tool)=["']?([\w.-]+)|^[ :]+([A-Za-z_][\w.-]*)$""")
_NATIVE_TAG = r"(?:[｜|]{1,2} ?(?:DSML|tool[▁_]call)|tool_calls?>|tool_use>|function_calls?>|call>)"
_NATIVE_OPENER = re.compile(rf"<(?:{_NATIVE_TAG}|function=|invoke name=)|\[TOOL_CALLS\]", re.I)
_NATIVE_CLOSER = re.compile(r"</[^<>\n]{1,40}>")
_NATIVE_IN_PROSE = re.compile(r"<｜|<tool_call>\s*+(?:$|[{<])")
_REASONING = re.compile(r"<(think|thinking|reasoning)>")
_FENCE = re.compile(r"(?:[-*+] |\d{1,9}[.)] )?(`{3,}+(?=[^`]*+$)|~{3,}+)")
_PAYLOAD_FENCE = re.compile(r"(`{3,}+|~{3,}+)\w*+")
_INLINE_CODE = re.compile(r"(?<!`)`++[^`]*+`++")
_LINE = re.compile(r"([ \t]*+)([^\n]*+)\n?")

_NAME_KEYS = ("name", "tool", "tool_name", "function")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "params")
_IDLE_KEYS = ("id", "type")
_WRONG_FORM = "a call was not written as a JSON object between the lines [CALL] and [/CALL]"


@dataclass(frozen=True)
class Found:
    """`fault` says why no call may be used. `runaway` means that waiting for more is pointless."""

    text: str
    calls: tuple[Call, ...] = ()
    fault: str | None = None
    runaway: bool = False


class _Damaged(Exception):
    def __init__(self, reason: str, at: int) -> None:
        self.reason = reason
        self.at = at


def defuse(text: str) -> str:
    """Put a tilde into each marker, so that a model which repeats the text makes no call."""
    return _MARKER_START.sub("~", text)


def find_calls(text: str, *, rendered: bool = False) -> Found:
    """`rendered` text was read back from HTML, where only a code block keeps every character."""
    try:
        start = _first_call(text)
        return Found(text) if start is None else _batch(text, start, rendered)
    except (_Damaged, BadJson) as damage:
        rest = text[damage.at :]
        runaway = bool(_RESULT.search(rest)) or len(_OPENER.findall(rest)) > MAX_CALLS
        return Found(text, fault=damage.reason, runaway=runaway)


def native_calls(made: Sequence[tuple[str, str]]) -> Found:
    """Calls that came in a stream's own frames, as names and JSON arguments."""
    try:
        calls = [_call({"name": name, "arguments": given or None}, None, 0) for name, given in made]
    except _Damaged as damage:
        return Found("", fault=damage.reason)
    return Found("", tuple({call.canonical: call for call in calls}.values())[:MAX_CALLS])


def _first_call(text: str) -> int | None:
    at = tried_until = 0
    first, after_result = skip_space(text, 0), False
    while at < len(text) and (match := _LINE.match(text, at)):
        line, start, at = match[2], match.start(2), match.end()
        found = None
        if fence := _FENCE.match(line):
            at = _fence_end(text, at, fence[1])
            alone = start == first and not text[at:].strip()
            if alone and _OPENER.match(text, skip_space(text, match.end())):
                raise _Damaged("the markers of a call stood inside a code block", len(text))
        elif reasoning := _REASONING.match(line):
            end = text.find(f"</{reasoning[1]}>", start)
            at = len(text) if end < 0 else _next_line(text, end)
        elif _RESULT.match(line):
            after_result = True
            if closed := _RESULT_END.search(text, start):
                at = _next_line(text, closed.end())
            elif _OPENER.search(text, start):
                raise _Damaged("a result block was written, which only the client may do", start)
            else:
                return None
        elif line.startswith("{") and start >= tried_until:
            try:
                _, end = read_value(text, start)
            except BadJson as error:
                tried_until = error.at  # no text is read twice as JSON
                found = _opener_in(text, line, start)
            else:
                found = start if _CLOSER.match(text, skip_space(text, end)) else None
                at = _next_line(text, end)
        elif not line.startswith(">"):
            found = _opener_in(text, line, start)
        if found is not None:
            if after_result:
                raise _Damaged("a result block was written, which only the client may do", start)
            if len(match[1].expandtabs(4)) >= 4:  # in Markdown, this may be a quoted example
                raise _Damaged("a call was indented", start)
            return found
    return None


def _next_line(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def _fence_end(text: str, at: int, fence: str) -> int:
    while at < len(text) and (match := _LINE.match(text, at)):
        at, line = match.end(), match[2].rstrip()
        if line.startswith(fence) and not line.strip(fence[0]):
            break
    return at


def _opener_in(text: str, line: str, start: int) -> int | None:
    """Where a call begins in this line of prose. A mere mention of a marker is none."""
    prose = _INLINE_CODE.sub(lambda code: "`" * len(code[0]), line).rstrip()
    if _NATIVE_OPENER.match(prose) or _NATIVE_IN_PROSE.search(prose) or _CLOSER.match(prose):
        raise _Damaged(_WRONG_FORM, start)
    for opener in _OPENER.finditer(prose):
        payload = skip_space(text, start + opener.end())
        has_payload = text.startswith(("{", "[{", "```"), payload)
        ends_line = opener.end() == len(prose)
        if opener.start() == 0:
            bare = not opener["attributes"]
            if has_payload or (ends_line and bare) or "{" in prose:
                return start
        elif has_payload and ends_line:
            return start + opener.start()
        elif has_payload:
            raise _Damaged("a call stood in the middle of a sentence", start)
    if prose.endswith("[/CALL]") and (prose.startswith("[CALL") or "}" in prose[-10:]):
        raise _Damaged(_WRONG_FORM, start)
    return None


def _batch(text: str, start: int, rendered: bool) -> Found:
    lead_in, at = text[:start].strip(), start
    calls: dict[str, Call] = {}
    while _OPENER.match(text, at) or text.startswith("{", at):
        new, at = _block(text, at, rendered)
        for call in new:
            if call.canonical in calls or len(calls) == MAX_CALLS:
                return Found(lead_in, tuple(calls.values()), runaway=True)
            calls[call.canonical] = call
    if _NATIVE_OPENER.match(text, at):
        raise _Damaged(_WRONG_FORM, at)
    rest = text[at:]
    runaway = len(rest) > _MAX_AFTERWORD_CHARS or bool(_RESULT.search(rest) or _OPENER.search(rest))
    return Found(lead_in, tuple(calls.values()), runaway=runaway)


def _block(text: str, at: int, rendered: bool) -> tuple[list[Call], int]:
    """The calls of one pair of markers, and where the next thing begins."""
    named = None
    if opener := _OPENER.match(text, at):
        at = skip_space(text, opener.end())
        if name := _NAMED.search(opener["attributes"]):
            named = name[1] or name[2]
    if fence := _PAYLOAD_FENCE.match(text, at):
        at = skip_space(text, fence.end())
    elif rendered:
        raise _Damaged("the JSON object must stand in a ```json code block between the markers", at)
    if not text.startswith(("{", "["), at):
        raise _Damaged(_WRONG_FORM, at)
    value, at = read_value(text, at)
    calls = [_call(each, named, at) for each in (value if isinstance(value, list) else [value])]
    if not calls:
        raise _Damaged(_WRONG_FORM, at)

    at = skip_space(text, at)
    if fence and text.startswith(fence[1], at):
        at = skip_space(text, at + len(fence[1]))
    closed = False
    while closer := _CLOSER.match(text, at) or _NATIVE_CLOSER.match(text, at):
        closed, at = True, skip_space(text, closer.end())
    # With other text right behind it, the object may have ended early, at an unescaped quote.
    bounded = at == len(text) or text[at] == "{" or _OPENER.match(text, at)
    if not closed and not (opener and (bounded or _RESULT.match(text, at))):
        raise _Damaged("[/CALL] did not follow the JSON object of a call", at)
    return calls, at


def _call(value: Any, named: str | None, at: int) -> Call:
    if not isinstance(value, dict):
        raise _Damaged(_WRONG_FORM, at)
    if isinstance(value.get("function"), dict) and value.keys() <= {"function", *_IDLE_KEYS}:
        value = value["function"]
    names = [value[key] for key in _NAME_KEYS if key in value]
    given = [value[key] for key in _ARGUMENT_KEYS if key in value]
    if named and not names and not given:
        return Call(named, value)
    known = value.keys() <= {*_NAME_KEYS, *_ARGUMENT_KEYS, *_IDLE_KEYS}
    # Without a key for the arguments, `id` or `type` may be one of them.
    doubtful = not given and len(value) > 1
    if len(names) != 1 or not isinstance(names[0], str) or len(given) > 1 or not known or doubtful:
        raise _Damaged('a call must have the two keys "name" and "arguments"', at)
    if named and (named != names[0] or not given):
        raise _Damaged("the tool must be named in the JSON object, and not on the marker", at)
    arguments = given[0] if given and given[0] is not None else {}
    if isinstance(arguments, str):
        try:
            arguments = read_whole(arguments)
        except BadJson as error:
            raise _Damaged(error.reason, at) from None
    if not isinstance(arguments, dict):
        raise _Damaged('"arguments" must be a JSON object', at)
    return Call(names[0], arguments)
