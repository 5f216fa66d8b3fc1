"""The language of screens and error sentences."""

import functools
import gettext
import re
from pathlib import Path

_LOCALES = Path(__file__).with_name("locales")
_language = "en"


def set_language(language: str) -> None:
    """Choose a language by its code, or by the locale with "auto"."""
    global _language
    _language = language
    _catalog.cache_clear()


@functools.cache
def _catalog() -> gettext.NullTranslations:
    codes = []
    for name in _preferred_locales() if _language == "auto" else [_language]:
        code = re.split(r"[^a-z]", name.strip().lower())[0]
        if code == "en":  # it has no catalogue, so gettext would pass it over
            break
        codes.append(code)
    return gettext.translation("dual_bridge", _LOCALES, codes, fallback=True)


def _preferred_locales() -> list[str]:
    """By the variables, else Windows' display languages or a Mac's preferred ones."""
    from localizer._locale import detect

    return detect(override=["LANGUAGE"]).tags


def _(message: str) -> str:
    return _catalog().gettext(message) if message else ""  # gettext keeps its header under ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog().ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
