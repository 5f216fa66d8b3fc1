"""Markdown as terminal lines. HTML stays visible text, and only web links are links."""

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dual_bridge.core.markdown import BARE_URL, WEB, drops_text, parser
from dual_bridge.core.maths import as_unicode
from dual_bridge.core.plain import printable
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.code import code_label, code_lines
from dual_bridge.tui.transcript.lines import CONSOLE, Line, hang, wrap

_EMPHASIS = {"strong": Style(bold=True), "em": Style(italic=True), "s": Style(strike=True)}
_BOLD = _EMPHASIS["strong"]
_NARROWEST = 8


def markdown_lines(source: str, width: int, look: Look) -> list[Line]:
    tokens = parser().parse(source)
    if drops_text(tokens, source.split("\n")):
        return wrap(Text(source.rstrip("\n")), width)
    # An inline's children stay a flat list, as emphasis can nest deeper than Python recurses.
    for token in tokens:
        token.meta["inline"], token.children = token.children, None
    return _blocks(SyntaxTreeNode(tokens), width, look)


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
        case "maths_block":
            text = Text(printable(as_unicode(node.content) or node.markup))
            return hang(wrap(text, width - 2), Segment("  "))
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
        elif token.type == "maths":
            text.append(printable(as_unicode(token.content) or token.markup), styles[-1])
        elif token.type == "image":
            text.append(f"[{content or token.attrs['src']}]", _link(str(token.attrs["src"]), look))
        elif token.type.endswith("break"):
            text.append("\n")
        else:
            start = len(text)
            text.append(content, styles[-1])
            for url in BARE_URL.finditer(content):
                text.stylize(_link(url[0], look), start + url.start(), start + url.end())
    return text


def _link(url: str, look: Look) -> Style:
    return look.user + Style(underline=True, link=url if WEB.match(url) else None)


def _table(node: SyntaxTreeNode, width: int, look: Look) -> list[Line]:
    from rich import box
    from rich.table import Table

    rows = [row for part in node.children for row in part.children]
    head, *body = [[_inline(cell, look) for cell in row.children] for row in rows]
    widths = [max(cell_len(cell.plain) for cell in each) for each in zip(head, *body, strict=True)]
    if sum(min(each, 8) + 3 for each in widths) - 3 > width and body:
        return _records(head, body, width, look)
    table = Table(
        box=box.MINIMAL, show_edge=False, pad_edge=False, border_style=look.edge, header_style=_BOLD
    )
    table.show_lines = sum(each + 3 for each in widths) - 3 > width  # wrapped rows would blend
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
