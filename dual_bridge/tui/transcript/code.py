"""Highlighted code."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from dual_bridge.core.lexers import lexer_for
from dual_bridge.tui.look import Look
from dual_bridge.tui.transcript.lines import TAB_SIZE, Line, hang, wrap

_MARGIN = Segment(" ")


@lru_cache(512)
def _token_style(token: tuple[str, ...], look: Look) -> Style | None:
    kinds = {
        ("Comment",): look.quiet + Style(italic=True),
        ("Keyword",): look.relay,
        ("Operator", "Word"): look.relay,
        ("Literal", "String"): look.model,
        ("Literal", "Number"): look.warning,
        ("Name", "Function"): look.user,
        ("Name", "Class"): look.user,
        ("Name", "Tag"): look.user,
        ("Name", "Builtin"): look.accent,
        ("Name", "Decorator"): look.accent,
        ("Name", "Attribute"): look.accent,
        ("Name", "Variable"): look.accent,
        ("Generic", "Inserted"): look.model,
        ("Generic", "Deleted"): look.error,
        ("Generic", "Heading"): look.user,
        ("Generic", "Subheading"): look.accent,
    }
    return kinds.get(token[:2]) or kinds.get(token[:1])


def code_lines(code: str, language: str, width: int, look: Look) -> list[Line]:
    code = code.removesuffix("\n").expandtabs(TAB_SIZE)
    if (lexer := lexer_for(language, code)) is None:
        text = Text(code)
    else:
        text = Text()
        for token, value in lexer.get_tokens(code + "\n"):
            text.append(value, _token_style(tuple(token), look))
        text.remove_suffix("\n")
    lines: list[Line] = []
    for line in text.split(allow_blank=True):
        lines += hang(wrap(line, width - 1), _MARGIN, Segment("↳", look.quiet))
    return _shaded(lines, width, look)


def code_label(language: str, width: int, look: Look) -> list[Line]:
    lines = hang(wrap(Text(language, look.quiet), width - 1), _MARGIN) if language else []
    return _shaded(lines, width, look)


def _shaded(lines: list[Line], width: int, look: Look) -> list[Line]:
    padded = (Segment.adjust_line_length(line, width) for line in lines)
    return [list(Segment.apply_style(line, look.code)) for line in padded]
