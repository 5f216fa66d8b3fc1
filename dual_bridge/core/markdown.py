"""The Markdown parser for a model's text: HTML stays text, and only web addresses are links.

A formula becomes a `maths` or `maths_block` token: `content` is its TeX, `markup` its whole source.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

WEB = re.compile(r"https?://", re.IGNORECASE)
BARE_URL = re.compile(r"https?://[!#-;=?-~]*[A-Za-z0-9/=#_-]")
_DELIMITED = re.compile(r"\\\((.{1,500}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$", re.DOTALL)
# Prices and shell variables have dollars too, so these must hug the formula and stand apart.
_DOLLARS = re.compile(
    r"(?<![A-Za-z0-9$])\$(?![\s$])((?:\\.|[^$\\`\n]){1,500})(?<![\s/,:(–—-])\$(?![A-Za-z0-9${(_])"
)
_PROSE = re.compile(r"[^\W\d_]{4}|^\d.*[^\W\d_]{2}|^\d[\d.,]*[^\x00-\x7f]")
_PIPE = re.compile(r"(?<!\\)\|")
_EDGES = re.compile(r"^[>\s]*\|?|\|\s*$")
_DEEPEST = 40
_LONGEST_FORMULA = 40  # lines


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(WEB.match(url))


def _is_formula(match: re.Match[str]) -> bool:
    tex = match[match.lastindex or 0]
    if match[0].startswith("\\["):  # also how Markdown escapes a bracket: \[1\]
        return bool(re.search(r"[\\^_=+<>]|^\s", tex))
    return match[0].startswith("\\(") or bool(re.search(r"[\\^=]|_\{", tex) or not _is_prose(tex))


def _is_prose(text: str) -> bool:
    return bool(_PROSE.search(text) or not re.search(r"\w", text))


def _maths(state: StateInline, silent: bool) -> bool:
    place = (state.src, state.pos, state.posMax)
    match = _DELIMITED.match(*place) or _DOLLARS.match(*place)
    if not (match and _is_formula(match)):
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content, token.markup = match[match.lastindex or 0], match[0]
    state.pos = match.end()
    return True


def _maths_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Before Markdown takes a line of the formula for a list item or a heading's underline."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if not line(first).startswith(("$$", "\\[")):
        return False
    for last in range(first, min(end, first + _LONGEST_FORMULA)):
        source = "\n".join(map(line, range(first, last + 1))).rstrip()
        if match := _DELIMITED.match(source):
            if match[0] != source or not _is_formula(match):
                return False
            if not silent:
                token = state.push("maths_block", "math", 0)
                token.content, token.markup = match[match.lastindex or 0], source
                state.line = last + 1
            return True
        if state.isEmpty(last):
            break
    return False


@cache
def parser() -> MarkdownIt:
    markdown = _Parser("commonmark", {"html": False, "breaks": True, "maxNesting": _DEEPEST})
    markdown.inline.ruler.before("escape", "maths", _maths)
    markdown.block.ruler.before("table", "maths_block", _maths_block, {"alt": ["paragraph"]})
    # A text may be parsed in pieces, so a link's definition is shown rather than swallowed.
    return markdown.enable(["table", "strikethrough"]).disable("reference")


def code_blocks(source: str) -> list[tuple[str, str]]:
    """The language and the source of each code block."""
    tokens = parser().parse(source)
    return [(t.info.strip(), t.content) for t in tokens if t.type in ("fence", "code_block")]


def drops_text(tokens: list[Token], lines: list[str]) -> bool:
    """The parser leaves out what is nested too deep, and a row's cells beyond its header's."""
    columns = 0
    for token in tokens:
        if token.type in ("table_open", "tr_open") and token.map:
            cells = len(_PIPE.findall(_EDGES.sub("", lines[token.map[0]])))
            if token.type == "table_open":
                columns = cells
            elif cells > columns:
                return True
    return any(token.level >= _DEEPEST - 1 for token in tokens)
