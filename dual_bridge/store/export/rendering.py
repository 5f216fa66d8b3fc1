"""A model's Markdown as HTML. Its own HTML stays text, and nothing in the result is fetched."""

import html
from collections.abc import Iterator, Sequence

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from pygments import highlight
from pygments.formatters.html import HtmlFormatter

from dual_bridge.core.lexers import lexer_for
from dual_bridge.core.markdown import BARE_URL, WEB, drops_text, parser
from dual_bridge.core.maths import as_mathml
from dual_bridge.core.plain import printable

Tokens = Sequence[Token]


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _link(url: str) -> str:
    return f'<a href="{escaped(url)}" rel="noreferrer">' if WEB.match(url) else "<a>"


class _Renderer(RendererHTML):
    """Each public method renders the tokens of its name. `env` counts the links that are open."""

    def text(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        text, pieces, at = tokens[idx].content, [], 0
        for url in () if env["links"] else BARE_URL.finditer(text):
            pieces += [escaped(text[at : url.start()]), _link(url[0]), escaped(url[0]), "</a>"]
            at = url.end()
        return "".join([*pieces, escaped(text[at:])])

    def link_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        env["links"] += 1
        return _link(str(tokens[idx].attrs["href"]))

    def link_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        env["links"] -= 1
        return "</a>"

    def image(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        url = str(tokens[idx].attrs["src"])
        label = f"[{escaped(tokens[idx].content or url)}]"
        return label if env["links"] else f"{_link(url)}{label}</a>"

    def fence(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        code, language = tokens[idx].content, tokens[idx].info.strip().partition(" ")[0]
        lexer = lexer_for(language, code)
        shown = highlight(code, lexer, HtmlFormatter(nowrap=True)) if lexer else escaped(code)
        label = f' data-language="{escaped(language)}"' if language else ""
        return f'<pre dir="ltr"{label}><code>{shown}</code></pre>\n'

    def table_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<div class="wide"><table>'

    def table_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>\n"

    def maths(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        return as_mathml(token.content, display=False) or f"<code>{escaped(token.markup)}</code>"

    def maths_block(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        formula = as_mathml(token.content, display=True) or f"<pre>{escaped(token.markup)}</pre>"
        return f'<div class="wide">{formula}</div>\n'


def as_source(text: str) -> str:
    return f'<div class="source" dir="auto">{escaped(text)}</div>'


def rendered(text: str) -> str:
    source = printable(text)
    lines, renderer, pieces = source.split("\n"), _Renderer(), []
    for block in _blocks(parser().parse(source)):
        if drops_text(block, lines) and block[0].map:
            pieces.append(as_source("\n".join(lines[slice(*block[0].map)])))
        else:
            pieces.append(renderer.render(block, parser().options, {"links": 0}))
    return f'<div class="text" dir="auto">{"".join(pieces)}</div>'


def _blocks(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.level == 0 and token.nesting <= 0:
            yield tokens[start:end]
            start = end
