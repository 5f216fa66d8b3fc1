"""Markdown as terminal lines. HTML stays visible text, and only web links are links."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dual_bridge.core.plain import printable
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.code import code_label, code_lines
from dual_bridge.tui.transcript.lines import CONSOLE, Line, hang, wrap

_WEB = re.compile(r"https?://", re.IGNORECASE)
_BARE_URL = re.compile(r"https?://[!#-;=?-~]*[A-Za-z0-9/=#_-]")
_MATHS = re.compile(r"\\\(.{1,500}?\\\)|\\\[.{1,2000}?\\\]|\$\$.{1,2000}?\$\$", re.DOTALL)
_PIPE = re.compile(r"(?<!\\)\|")
_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}
_BOLD = _EMPHASIS["strong"]
_NARROWEST = 8
_DEEPEST = 40


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_WEB.match(url))


def _maths(state: StateInline, silent: bool) -> bool:
    """Keep a formula as written: Markdown would eat its backslashes and asterisks."""
    match = _MATHS.match(state.src, state.pos, state.posMax)
    if match:
        if not silent:
            state.pending += match[0]
        state.pos = match.end()
    return bool(match)


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False, "maxNesting": _DEEPEST})
    parser.inline.ruler.before("escape", "maths", _maths)
    # A piece is parsed alone, so a link's definition is shown rather than swallowed.
    return parser.enable(["table", "strikethrough"]).disable("reference")


def code_blocks(source: str) -> list[tuple[str, str]]:
    """The language and the source of each code block."""
    tokens = _parser().parse(source)
    return [(t.info.strip(), t.content) for t in tokens if t.type in ("fence", "code_block")]


def markdown_lines(source: str, width: int, look: Look) -> list[Line]:
    tokens = _parser().parse(source)
    if _drops_text(tokens, source):
        return wrap(Text(source.rstrip("\n")), width)
    # An inline's children stay a flat list, as emphasis can nest deeper than Python recurses.
    for token in tokens:
        token.meta["inline"], token.children = token.children, None
    return _blocks(SyntaxTreeNode(tokens), width, look)


def _drops_text(tokens: list[Token], source: str) -> bool:
    """The parser leaves out what is nested too deep, and a row's cells beyond its header's."""
    rows = [token.map[0] for token in tokens if token.type == "tr_open" and token.map]
    lines = source.split("\n")
    cells = [len(_PIPE.findall(lines[row].strip("> |"))) for row in rows]
    overfull = bool(cells) and max(cells) > cells[0]
    return overfull or any(token.level >= _DEEPEST - 1 for token in tokens)


def _blocks(parent: SyntaxTreeNode, width: int, look: Look) -> list[Line]:
    lines: list[Line] = []
    for node in parent.children:
        if lines and parent.type != "list_item" and not node.type.endswith("_list"):
            lines.append([])
        lines += _block(node, width, look)
    return lines


def _block(node: SyntaxTreeNode, width: int, look: Look) -> list[Line]:
    match node.type:
        case "paragraph":
            return wrap(_inline(node, look), width)
        case "heading":
            text = _inline(node, look)
            text.style = _BOLD + look.accent + Style(underline=node.tag == "h1")
            return wrap(text, width)
        case "fence" | "code_block":
            language = printable(node.info.strip().partition(" ")[0])
            label = code_label(language, width, look)
            return label + code_lines(node.content, language, width, look)
        case "hr":
            return [[Segment("─" * width, look.edge)]]
        case "table":
            return _table(node, width, look)
        case "blockquote":
            return _inside(node, "▏ ", width, look, repeat=True)
        case "bullet_list" | "ordered_list":
            return [
                line
                for item in node.children
                for line in _inside(item, f"{item.info}. " if item.info else "• ", width, look)
            ]
    return _blocks(node, width, look)


def _inside(
    node: SyntaxTreeNode, marker: str, width: int, look: Look, *, repeat: bool = False
) -> list[Line]:
    if width - len(marker) < _NARROWEST:
        return _blocks(node, width, look)
    first = Segment(marker, look.accent)
    return hang(_blocks(node, width - len(marker), look), first, first if repeat else None)


def _inline(node: SyntaxTreeNode, look: Look) -> Text:
    text, styles = Text(), [Style.null()]
    tokens: list[Token] = node.children[0].meta["inline"] or [] if node.children else []
    for token in tokens:
        content = printable(token.content)  # an entity can spell a control character
        if token.type == "link_open":
            styles.append(styles[-1] + _link(str(token.attrs["href"]), look))
        elif token.nesting > 0:
            styles.append(styles[-1] + _EMPHASIS.get(token.tag))
        elif token.nesting < 0:
            styles.pop()
        elif token.type == "code_inline":
            text.append(content, styles[-1] + look.code + look.accent)
        elif token.type == "image":
            text.append(f"[{content or token.attrs['src']}]", _link(str(token.attrs["src"]), look))
        elif token.type.endswith("break"):
            text.append("\n")
        else:
            start = len(text)
            text.append(content, styles[-1])
            for url in _BARE_URL.finditer(content):
                text.stylize(_link(url[0], look), start + url.start(), start + url.end())
    return text


def _link(url: str, look: Look) -> Style:
    return look.user + Style(underline=True, link=url if _WEB.match(url) else None)


def _table(node: SyntaxTreeNode, width: int, look: Look) -> list[Line]:
    from rich import box
    from rich.table import Table

    rows = [row for part in node.children for row in part.children]
    head, *body = [[_inline(cell, look) for cell in row.children] for row in rows]
    columns = zip(head, *body, strict=True)
    needed = sum(min(max(cell_len(cell.plain) for cell in column), 8) + 3 for column in columns)
    if needed - 3 > width and body:
        return _records(head, body, width, look)
    table = Table(
        box=box.MINIMAL, show_edge=False, pad_edge=False, border_style=look.edge, header_style=_BOLD
    )
    for title, cell in zip(head, rows[0].children, strict=True):
        right = cell.attrs.get("style") == "text-align:right"
        table.add_column(title, overflow="fold", justify="right" if right else "left")
    for cells in body:
        table.add_row(*cells)
    return CONSOLE.render_lines(table, CONSOLE.options.update_width(width), pad=False)


def _records(head: list[Text], body: list[list[Text]], width: int, look: Look) -> list[Line]:
    """A table too wide for the panel, a row at a time."""
    lines: list[Line] = []
    for cells in body:
        lines.append([Segment("─" * width, look.edge)])
        for title, cell in zip(head, cells, strict=True):
            lines += wrap(Text.assemble((f"{title.plain}: ", look.quiet), cell), width)
    return lines
