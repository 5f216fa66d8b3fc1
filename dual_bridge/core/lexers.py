"""The Pygments lexer for a code block."""

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Some lexers take quadratic time on one endless line.
_LONGEST_HIGHLIGHTED_LINE = 500


def lexer_for(language: str, code: str) -> "Lexer | None":
    if not language or max(map(len, code.split("\n"))) > _LONGEST_HIGHLIGHTED_LINE:
        return None
    return _named(language.lower())


@lru_cache(64)
def _named(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=True)
    except ClassNotFound:
        return None
