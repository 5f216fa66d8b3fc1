"""The language of screens and error sentences."""

import gettext
import locale
import os
import re
from pathlib import Path

_LOCALES = Path(__file__).with_name("locales")
_SOURCE_LANGUAGES = ("en", "c", "posix")
_catalog: gettext.NullTranslations = gettext.NullTranslations()


def set_language(language: str) -> None:
    """Choose a language by its code, or by the locale with "auto"."""
    global _catalog
    codes = []
    for name in _preferred_locales() if language == "auto" else [language]:
        code = re.split(r"[^a-z]", name.strip().lower())[0]
        if code in _SOURCE_LANGUAGES:  # it has no catalogue, so gettext would pass it over
            break
        codes.append(code)
    _catalog = gettext.translation("dual_bridge", _LOCALES, codes, fallback=True)


def _preferred_locales() -> list[str]:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            return value.split(":")
    # Windows sets none of them, and names its locale as in Russian_Russia.
    return [locale.setlocale(locale.LC_CTYPE)]


def _(message: str) -> str:
    return _catalog.gettext(message) if message else ""  # gettext keeps its header under ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
