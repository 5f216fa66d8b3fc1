"""Markdown as HTML, with maths in KaTeX's markup. Each site's page then gives it its own form."""

from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin


def code_block(language: str, code: str) -> str:
    marked = f' class="language-{escape(language)}"' if language else ""
    return f"<pre><code{marked}>{escape(code)}</code></pre>\n"


def citation(number: int, title: str, url: str) -> str:
    """A link that a page knows for a citation by its title."""
    return f'[{title}](<{url}> "citation {number}")'


def _code(_renderer: object, tokens: Sequence[Token], at: int, *_: object) -> str:
    return code_block(tokens[at].info.strip().partition(" ")[0], tokens[at].content)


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
_markdown.use(texmath_plugin, delimiters="brackets")
_markdown.add_render_rule("fence", _code)
_markdown.add_render_rule("math_inline", _maths)
_markdown.add_render_rule("math_block", _maths)


def to_html(markdown: str) -> str:
    return str(_markdown.render(markdown))
