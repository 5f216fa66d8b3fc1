"""A candidate's text as Markdown: without the marks that Gemini's page turns into widgets."""

import re
from typing import Any

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.sites import citations, components
from dual_bridge.sites.components import TEXT, Component, Kind
from dual_bridge.sites.files import file_in_tab, file_name
from dual_bridge.sites.markdown import blocks, bounded, in_prose, paragraphs
from dual_bridge.sites.reading import Said
from dual_bridge.wire.values import at, list_at, text_at

_CITATIONS, _FILES = 43, 58  # in a candidate's extras
# Stands where the page puts an image, a card or a canvas document.
_PLACEHOLDER = re.compile(r"http://googleusercontent\.com/\w+_(?:content|chip)/[\d_]+\n*")
_RUN_FENCE = re.compile(r"\A([^\n`]*`{3,}[\w+#-]*)\?code_\w+[^\n]*")
_FILE_TAG = re.compile(r"\[file-tag: ?[^\]\n]{1,200}\]")
_CITATION = re.compile(r"\[cite: ?(\d[\d, ]{0,200})\]")


def _titled(tag: Component) -> str:
    heading = ": ".join(filter(None, map(tag.attributes.get, ("time", "title", "subtitle"))))
    return paragraphs(heading and f"**{heading}**", tag.inner)


# Suggested follow-ups are buttons, with their words in attributes: so nothing of them is left.
_KINDS = {
    **dict.fromkeys(("ElicitationsGroup", "Elicitation", "FollowUp", "Sequence", "Timeline"), TEXT),
    **dict.fromkeys(("Step", "TimelineEvent"), Kind(_titled, block=True)),
}


def _extra(candidate: Any, index: int) -> Any:
    """A sparse array ends with an object that holds its far items, numbered from 1."""
    return at(candidate, 12, index) or at(candidate, 12, -1, str(index + 1))


def _with_links(text: str, candidate: Any) -> str:
    urls = {
        number: text_at(source, 3, 0, 1)
        for group in list_at(_extra(candidate, _CITATIONS))
        for number, source in zip(
            re.findall(r"\d+", text_at(group, 0, 0)), list_at(group, 1), strict=False
        )
    }

    @bounded
    def cite(mark: re.Match[str]) -> str:
        numbers = re.findall(r"\d+", mark[1])
        found = [citations.numbered(number, urls.get(number, "")) for number in numbers]
        if not any(found):
            return mark[0]
        return "".join(link or f"[{n}]" for n, link in zip(numbers, found, strict=True))

    return in_prose(text, lambda prose: _CITATION.sub(cite, prose.replace("[cite_start]", "")))


def _with_file_names(text: str, candidate: Any, told: list[Note]) -> str:
    names = {text_at(f, 0): text_at(f, 2, 2) for f in list_at(_extra(candidate, _FILES), 0)}

    def name(tag: re.Match[str]) -> str:
        told.append(file_in_tab(names.get(tag[0], "")))
        return file_name(names.get(tag[0], ""))

    return in_prose(text, lambda prose: _FILE_TAG.sub(name, prose))


def is_researching(candidate: Any) -> bool:
    """A research task's document is empty until the report is written."""
    document = at(candidate, 30, 0)
    return text_at(document, 3).startswith("agency-") and not text_at(document, 4)


def said_by(candidate: Any) -> Said:
    text, told = text_at(candidate, 1, 0), []
    if "image_generation_content/" in text or at(candidate, 12, 7, 0):
        told.append(notes.IMAGE())
    if text.startswith("http://googleusercontent.com/card_content/"):
        text = text_at(candidate, 22, 0) or text
    document = ""
    if "googleusercontent.com/immersive_entry_chip/" in text:
        document = paragraphs(*(text_at(each, 4) for each in list_at(candidate, 30)))
        told += [] if document else [notes.DOCUMENT()]
    if "googleusercontent" in text:
        text = in_prose(text, lambda prose: _PLACEHOLDER.sub("", prose))
    if "?code_" in text:
        text = "".join(_RUN_FENCE.sub(r"\1", p) if is_code else p for is_code, p in blocks(text))
    if "[file-tag:" in text:
        text = _with_file_names(text, candidate, told)
    converted = components.convert(text, _KINDS)
    text = _with_links(converted.text, candidate) if "[cite" in text else converted.text
    if document:
        text = paragraphs(text.rstrip(), document)
    return Said(text, notes=(*told, *converted.notes))
