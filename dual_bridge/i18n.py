"""The language of screens and error sentences."""

import gettext
from pathlib import Path

_LOCALES = Path(__file__).with_name("locales")
_catalog: gettext.NullTranslations = gettext.NullTranslations()


def set_language(language: str) -> None:
    """Choose a language by its code, or by the locale with "auto"."""
    global _catalog
    languages = None if language == "auto" else [language]
    _catalog = gettext.translation("dual_bridge", _LOCALES, languages, fallback=True)


def _(message: str) -> str:
    return _catalog.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a constant for translation; `_` translates it where it is shown."""
    return message
