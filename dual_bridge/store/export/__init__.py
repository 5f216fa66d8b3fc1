"""A conversation as a file to take elsewhere."""

from collections.abc import Callable
from typing import Literal

from dual_bridge.store.export.data import as_json
from dual_bridge.store.export.markdown import as_markdown
from dual_bridge.store.records import Transcript

Format = Literal["md", "json", "html"]
_NAMED: dict[str, Format] = {"json": "json", "html": "html", "htm": "html"}


def format_named(name_or_suffix: str) -> Format:
    """Markdown, unless told otherwise."""
    return _NAMED.get(name_or_suffix.lower().lstrip("."), "md")


def render(transcript: Transcript, format: Format, title_of: Callable[[str], str] = str) -> str:
    """`title_of` gives a site's name as the page shows it."""
    if format == "html":
        from dual_bridge.store.export.page import as_page  # the parser is slow to import

        return as_page(transcript, title_of)
    return as_json(transcript) if format == "json" else as_markdown(transcript)
