"""Interface components in an answer (`<CodeBlock language="c">…</CodeBlock>`), as Markdown.

A site names the components that it knows. An unknown one keeps its inner text and is noted.
Tags in code or in a line of JSON, plain HTML and generics such as `List<String>` are left alone.
"""

import html
import re
import textwrap
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from dual_bridge.core.limits import MAX_ANSWER_CHARS, MAX_NESTING
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.plain import printable, well_formed
from dual_bridge.sites.markdown import CODE_SPAN, FENCE_START, fenced

_NAME_CHARS = 60
_NAMES_IN_NOTE = 8
_BRACE_DEPTH = 6
_LIST_REACH = 2000  # characters after a list item in which indented text still belongs to it
_STRING = r'"(?:[^"\\]|\\.)*+"'


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf"""\{{(?:[^{{}}"`\\]++|\\.|{_STRING}|`[^`]*+`|["`]{inner})*+\}}"""


_VALUE = rf"""{_STRING}|'[^'\n]*+'|{_braces(_BRACE_DEPTH)}|[\w.%-]++"""
_ATTRIBUTE = rf"(?s)([\w:-]++)(?:=({_VALUE}))?"
_NAME = r"[A-Za-z][\w:.-]{0,60}+"
_FENCE = re.compile(rf"{FENCE_START}(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)")
# Compiled at its first use, as is `_ATTRIBUTE`: that takes 10 ms, and few answers have tags.
_TOKEN = (
    rf"(?ms)^{_FENCE.pattern}"
    r'|^[ \t{\[]*+"[^"\n]{1,200}+" ?:[^\n]*+'
    r"|(?<=\n\n)(?P<indented>    |\t)"
    rf"|\\[<`]|{CODE_SPAN}"
    rf"|</(?P<closes>{_NAME})\s*>"
    rf"|<(?P<opens>{_NAME})(?P<attributes>(?:\s++[\w:-]++(?:=(?:{_VALUE}))?)*+)\s*+(?P<empty>/)?>"
    r"|(?P<comment>\{/\*[^{}]*\*/\})"
    rf"|^(?=\{{(?P<directive>@\w+)\s){_braces(_BRACE_DEPTH)}"
)
_INDENTED_CODE = re.compile(r"(?:(?:    |\t)[^\n]*+\n*+)++")
_LIST_ITEM = re.compile(r"^ {0,3}(?:[-*+]|\d{1,9}[.)]) ", re.M)
_CLOSED = re.compile(rf"</({_NAME})\s*>")
_CUT_TAG = re.compile(rf"<({_NAME})\s++\w++=[^<>]{{0,2000}}+\Z")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_BLANK = re.compile(r"(?:[ \t]*+(?:\n|\Z))*+")


@dataclass(frozen=True, slots=True)
class Component:
    name: str
    attributes: Mapping[str, str]  # a value in braces keeps its source
    inner: str  # already Markdown


@dataclass(frozen=True, slots=True)
class Kind:
    """How a known component is written. `render` gives None for a tag that is not one after all."""

    render: Callable[[Component], str | None]
    block: bool = False  # stands on lines of its own
    raw: bool = False  # holds code, in which no tag counts


def _code(component: Component) -> str:
    language = component.attributes.get("language") or component.attributes.get("lang", "")
    return fenced(component.inner, language)


CODE = Kind(_code, block=True, raw=True)
TEXT = Kind(lambda component: component.inner, block=True)
INLINE = Kind(lambda component: component.inner)


def looks_like_component(name: str, has_attributes: bool) -> bool:
    """`<BR/>` is HTML, and a bare `<Answer>` is more likely a format that the person asked for."""
    is_capitalised = name[0].isupper() and not name.isupper()
    return is_capitalised and (has_attributes or not name[1:].islower())


@dataclass(frozen=True, slots=True)
class Converted:
    text: str
    known: frozenset[str] = frozenset()
    unknown: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return unknown_components(self.unknown)


def unknown_components(names: Iterable[str]) -> tuple[Note, ...]:
    """A note for the parts of an answer that are not carried, if there are any."""
    listed = ", ".join(name[:_NAME_CHARS] for name in list(dict.fromkeys(names))[:_NAMES_IN_NOTE])
    return (notes.UNKNOWN_COMPONENT(names=printable(well_formed(listed))),) if listed else ()


def convert(
    text: str,
    kinds: Mapping[str, Kind],
    is_component: Callable[[str, bool], bool] = looks_like_component,
) -> Converted:
    """`is_component` judges an unknown tag by its name and whether it has attributes."""
    if "<" not in text and "{@" not in text:
        return Converted(text)
    return _Converter(text, kinds, is_component).run()


@dataclass(frozen=True, slots=True)
class _OpenTag:
    match: re.Match[str]
    index: int  # of its source in the output
    indent: str | None  # None in the middle of a line


class _Converter:
    def __init__(
        self, text: str, kinds: Mapping[str, Kind], is_component: Callable[[str, bool], bool]
    ) -> None:
        cut = _CUT_TAG.search(text, max(0, len(text) - 2100))
        self._text = text[: cut.start()] if cut and cut[1] in kinds else text  # still streaming
        self._kinds, self._is_component = kinds, is_component
        self._closed = set(_CLOSED.findall(text))
        self._list_items = [item.start() for item in _LIST_ITEM.finditer(text)]
        self._position = 0
        self._output: list[str] = []
        self._open: list[_OpenTag] = []
        self._known: set[str] = set()
        self._unknown: dict[str, None] = {}
        self._growth = 0

    def run(self) -> Converted:
        # Past the limit, which refuses the answer, short tags stop growing into long links.
        while self._growth <= MAX_ANSWER_CHARS and (
            token := re.compile(_TOKEN).search(self._text, self._position)
        ):
            self._copy(token.start())
            self._read(token)
        self._copy(len(self._text))
        while self._open:
            tag = self._open.pop()
            if tag.match["opens"] in self._kinds and self._may_stay_open(tag):
                self._replace(tag, "")
        return Converted("".join(self._output), frozenset(self._known), tuple(self._unknown))

    def _copy(self, end: int) -> None:
        if end > self._position:
            self._output.append(self._text[self._position : end])
            self._position = end

    def _read(self, token: re.Match[str]) -> None:
        if token["fence"]:
            self._copy_fence(token)
        elif token["indented"]:
            self._copy_indented(token)
        elif token["opens"]:
            self._open_tag(token)
        elif token["closes"]:
            self._close_tag(token)
        elif token["directive"] or (token["comment"] and self._open):
            if token["directive"]:
                self._unknown[token["directive"]] = None
            self._position = token.end()
            self._write_block("", self._indent_at(token.start()))
        else:
            self._copy(token.end())

    def _copy_fence(self, start: re.Match[str]) -> None:
        # A tag may be glued to the closing fence.
        closing = rf"\n[ \t>]*+{start['fence']}{start['fence'][0]}*+[ \t\r]*+(?=$|</?[A-Z])"
        end = re.compile(closing, re.M).search(self._text, start.end())
        self._copy(end.end() if end else len(self._text))

    def _copy_indented(self, token: re.Match[str]) -> None:
        """In a list or a component, indentation does not make code."""
        start = token.start()
        items = bisect(self._list_items, start)
        nested = self._open or (items and start - self._list_items[items - 1] < _LIST_REACH)
        code = None if nested else _INDENTED_CODE.match(self._text, start)
        self._copy(code.end() if code else token.end())

    def _indent_at(self, position: int) -> str | None:
        before = self._text[max(0, position - 80) : position].rpartition("\n")[2]
        return None if before.strip() else before

    @staticmethod
    def _may_stay_open(tag: _OpenTag) -> bool:
        """A block that is still streaming, as against a mention of its name."""
        return tag.indent is not None and bool(tag.match["attributes"])

    def _open_tag(self, token: re.Match[str]) -> None:
        name, kind = token["opens"], self._kinds.get(token["opens"])
        tag = _OpenTag(token, len(self._output), self._indent_at(token.start()))
        self._copy(token.end())
        if not (kind or self._is_component(name, bool(token["attributes"]))):
            return
        if token["empty"]:
            self._replace(tag, "")
        elif not (name in self._closed or (kind and kind.block and self._may_stay_open(tag))):
            return
        elif kind and kind.raw:
            if tag.indent is not None or token["attributes"]:
                self._read_raw(tag)
        elif len(self._open) < MAX_NESTING:
            self._open.append(tag)
            if fence := _FENCE.match(self._text, self._position):
                self._copy_fence(fence)

    def _read_raw(self, tag: _OpenTag) -> None:
        """The code may itself use a tag of that name, so those are counted."""
        depth, end = 1, (len(self._text), len(self._text))
        same = re.compile(rf"<(/?){re.escape(tag.match['opens'])}(?:\s[^<>]*+)?(?<!/)>")
        for other in same.finditer(self._text, self._position):
            if other[1]:
                depth, end = depth - 1, other.span()
            elif self._indent_at(other.start()) != tag.indent or end[0] == len(self._text):
                depth += 1
            else:
                break  # the next block: this one mentioned the tag without closing it
            if not depth:
                break
        self._copy(end[0])
        self._position = end[1]
        self._replace(tag, self._text[end[0] : end[1]])

    def _close_tag(self, token: re.Match[str]) -> None:
        names = [tag.match["opens"] for tag in self._open]
        if token["closes"] not in names:
            self._copy(token.end())
            return
        while (tag := self._open.pop()).match["opens"] != token["closes"]:
            pass
        self._position = token.end()
        self._replace(tag, token[0])

    def _replace(self, tag: _OpenTag, closing: str) -> None:
        name, inner = tag.match["opens"], "".join(self._output[tag.index + 1 :])
        kind = self._kinds.get(name) or Kind(INLINE.render, block="\n" in inner or not inner)
        if kind.block:
            inner = _code_in(inner, tag.indent) if kind.raw else _text_in(inner)
        written = kind.render(Component(name, _attributes(tag.match["attributes"]), inner))
        if written is None:
            self._output.append(closing)
            return
        if name in self._kinds:
            self._known.add(name)
        else:
            self._unknown[name] = None
        del self._output[tag.index :]
        self._growth += max(0, len(written) - len(inner))
        if kind.block:
            self._write_block(written, tag.indent)
        elif written:
            self._output.append(written)

    def _write_block(self, block: str, indent: str | None) -> None:
        ends_line = _LINE_END.match(self._text, self._position)
        if not block:
            if ends_line and (indent is not None or ends_line.end() == len(self._text)):
                self._drop_line()
            return
        is_first = len(self._output) == (self._open[-1].index + 1 if self._open else 0)
        if indent:
            block = textwrap.indent(block, indent).removeprefix(indent)
        elif indent is None and not is_first and not self._output[-1].endswith("\n"):
            block = f"\n\n{block}"
        is_last = ends_line or self._text.startswith("</", self._position)
        self._output.append(block if is_last else f"{block}\n\n")

    def _drop_line(self) -> None:
        """What stood alone on its line leaves no gap."""
        floor = self._open[-1].index + 1 if self._open else 0
        before = self._output.pop().rstrip(" \t") if len(self._output) > floor else ""
        blank = _BLANK.match(self._text, self._position)
        assert blank
        if blank.end() == len(self._text):
            before = before.rstrip()
        elif before and not before.endswith("\n\n") and blank[0].count("\n") > 1:
            before += "\n"
        self._position = blank.end()
        self._output += [before] if before else []


def _attributes(source: str) -> dict[str, str]:
    return {
        name: html.unescape(value[1:-1].replace('\\"', '"')) if value[:1] in "\"'" else value
        for name, value in re.findall(_ATTRIBUTE, source)
    }


def _text_in(inner: str) -> str:
    return (textwrap.dedent(inner) if inner.startswith("\n") else inner).strip()


def _code_in(inner: str, indent: str | None) -> str:
    """Only the line ends next to the tags, and the tag's own indentation, are not the code's."""
    lines = re.sub(r"\A[ \t]*+\r?\n|\r?\n[ \t]*+\Z", "", inner).split("\n")
    if indent and all(line.startswith(indent) or not line for line in lines):
        lines = [line.removeprefix(indent) for line in lines]
    return "\n".join(lines)
