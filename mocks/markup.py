"""Markdown as chat pages show it: code under a toolbar, and maths in KaTeX's markup."""

from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _code(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    language = escape(tokens[at].info.strip().partition(" ")[0])
    marked = f' class="language-{language}"' if language else ""
    return (
        f'<pre><div data-ui="toolbar"><span>{language}</span><button type="button">Copy</button>'
        f"</div><div><code{marked}>{escape(tokens[at].content)}</code></div></pre>\n"
    )


def _maths(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    source = escape(tokens[at].content.strip())
    glyphs = source.translate(dict.fromkeys(map(ord, "\\{}^_")))
    display = ' display="block"' if tokens[at].block else ""
    html = (
        f'<span class="katex"><span class="katex-mathml"><math{display}><semantics><mrow>'
        f'<mi>{glyphs}</mi></mrow><annotation encoding="application/x-tex">{source}</annotation>'
        f'</semantics></math></span><span class="katex-html" aria-hidden="true">{glyphs}</span>'
        "</span>"
    )
    return f'<span class="katex-display">{html}</span>\n' if display else html


_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_markdown.disable("image")  # the page would fetch it
_markdown.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False)
_markdown.add_render_rule("fence", _code)
_markdown.add_render_rule("math_inline", _maths)
_markdown.add_render_rule("math_block", _maths)


def to_html(markdown: str) -> str:
    return str(_markdown.render(markdown))
