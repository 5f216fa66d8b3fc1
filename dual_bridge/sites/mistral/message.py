"""A message of Le Chat's, whose chunks are text, reasoning, tool calls, citations and files."""

from typing import Any

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.sites.citations import titled
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.files import file_in_tab
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Said, ran
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, dict_at, list_at, text_at


def check(message: Any) -> None:
    """Anything but text where text belongs means that the format has changed."""
    chunks = at(message, "contentChunks") or []
    if not isinstance(chunks, list):
        raise Unreadable
    for chunk in chunks:
        kind = text_at(chunk, "type")
        if not kind or (kind == "text" and not isinstance(at(chunk, "text"), str | Rope)):
            raise Unreadable
        if at(chunk, "_context") is not None and not text_at(chunk, "_context", "type"):
            raise Unreadable


def said_in(message: Any) -> Said:
    chunks, pages = list_at(message, "contentChunks"), _pages(message)
    passages: list[list[str]] = [[]]  # of the answer, between thoughts and tool calls
    thoughts: list[str] = []
    remarks: list[Note] = []
    unknown: list[str] = []
    for chunk in chunks:
        kind, context = text_at(chunk, "type"), text_at(chunk, "_context", "type")
        if context or kind == "tool_call":
            passages.append([])
            thoughts.append(text_at(chunk, "text"))
            if kind == "text" and context != "reasoning":
                unknown.append(context)
        elif kind == "text":
            passages[-1].append(text_at(chunk, "text"))
        elif kind == "reference":
            names = map(str, list_at(chunk, "referenceIds"))
            passages[-1].append(cited := titled(pages[name] for name in names if name in pages))
            if not cited:
                unknown.append(kind)
        elif kind in ("image", "image_url"):
            remarks.append(notes.IMAGE())
        elif kind in ("canva", "file_reference"):
            remarks.append(file_in_tab(text_at(chunk, "fileAlt") or text_at(chunk, "title")))
        else:
            unknown.append(kind)
    return Said(
        paragraphs(*map("".join, passages)) if chunks else text_at(message, "content"),
        paragraphs(*thoughts),
        text_at(message, "model"),
        (*remarks, *unknown_components(unknown)),
        ran(text_at(chunk, "name") for chunk in chunks if text_at(chunk, "type") == "tool_call"),
    )


def _pages(message: Any) -> dict[str, tuple[str, str]]:
    """What a citation can name: the message's references, and the results of its searches."""
    found = {str(at(page, "id")): page for page in list_at(message, "references")}
    for chunk in list_at(message, "contentChunks"):
        results = list_at(chunk, "publicResult", "results")
        found.update({str(at(page, "id")): page for page in results})
        found.update(dict_at(chunk, "publicResult"))
    return {name: (text_at(page, "title"), text_at(page, "url")) for name, page in found.items()}
