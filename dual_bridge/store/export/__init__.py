"""A conversation as a file to take elsewhere."""

from typing import Literal

from dual_bridge.store.export.data import as_json
from dual_bridge.store.export.markdown import as_markdown
from dual_bridge.store.export.page import as_page
from dual_bridge.store.records import Transcript

Format = Literal["md", "json", "html"]
_NAMED: dict[str, Format] = {"json": "json", "html": "html", "htm": "html"}


def format_named(name_or_suffix: str) -> Format:
    """Markdown, unless told otherwise."""
    return _NAMED.get(name_or_suffix.lower().lstrip("."), "md")


def render(transcript: Transcript, format: Format) -> str:
    return {"md": as_markdown, "json": as_json, "html": as_page}[format](transcript)
