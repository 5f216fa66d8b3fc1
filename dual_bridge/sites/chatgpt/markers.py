"""Citations, entities and source lists, turned into Markdown links or plain words."""

import re
from collections.abc import Iterable
from typing import Any

from dual_bridge.sites import citations
from dual_bridge.sites.markdown import bounded, link, paragraphs
from dual_bridge.wire.values import at, int_at, list_at, parse_or_none, text_at

Sources = dict[str, Any]  # search results, by the name that citations use: "turn0search3"

_MARKER = re.compile("\ue200[^\ue200\ue201]*\ue201|【[^【】\n]{1,200}】")
_OPEN_MARKER = re.compile("\ue200[a-z_]*(\ue202[^\ue200\ue201]*)?\\Z")
_SPAN_SIGNS = re.compile("[\ue203\ue204\ue206]")


def search_results(messages: Iterable[Any]) -> Sources:
    return {
        f"turn{ref.get('turn_index')}{text_at(ref, 'ref_type')}{ref.get('ref_index')}": entry
        for message in messages
        for group in list_at(message, "metadata", "search_result_groups")
        for entry in list_at(group, "entries")
        if isinstance(ref := at(entry, "ref_id"), dict)
    }


def _pages(items: Iterable[Any]) -> list[tuple[str, str]]:
    return [(text_at(i, "title") or text_at(i, "attribution"), text_at(i, "url")) for i in items]


def _bracketed(items: Iterable[Any]) -> str:
    return citations.titled(_pages(items))


def cite(names: Iterable[str], sources: Sources) -> str:
    return _bracketed(sources.get(name) for name in dict.fromkeys(names))


def _from_arguments(marker: str, sources: Sources) -> str:
    name, *arguments = marker[1:-1].split("\ue202")
    first = text_at(arguments, 0)
    if name == "cite":
        return cite(arguments, sources)
    if name.endswith("entity"):
        return text_at(parse_or_none(first), 1)
    if name in ("url", "link_title", "video"):
        target = text_at(arguments, 1) or first
        return link(first, text_at(sources, target, "url") or target)
    return first if name == "navlist" else ""


def older_references(text: str, older: list[Any]) -> list[Any]:
    """The first kind of citation has offsets alone, which count only if a marker stands there."""
    found = ((int_at(each, "start_ix"), at(each, "metadata")) for each in older)
    return [
        {"matched_text": marker[0], "items": [page]}
        for start, page in found
        if start is not None and 0 <= start < len(text) and text[start] == "【"
        if (marker := _MARKER.match(text, start))
    ]


def resolve(text: str, references: list[Any], sources: Sources) -> str:
    """A marker is found by its text: the offsets are counted in units that vary."""
    known = {text_at(reference, "matched_text"): reference for reference in references}

    def replace(match: re.Match[str]) -> str:
        reference = known.get(match[0])
        given = text_at(reference, "alt") or _bracketed(list_at(reference, "items") or [reference])
        if match[0].startswith("【"):  # the older kind of marker, or just brackets
            return given if reference else match[0]
        return given or _from_arguments(match[0], sources)

    return _SPAN_SIGNS.sub("", _MARKER.sub(bounded(replace), _OPEN_MARKER.sub("", text)))


def with_source_list(text: str, references: list[Any]) -> str:
    """Add the sources that the text does not already link to."""
    linked = {url.partition("?")[0] for url in re.findall(r"https?://[^\s)]+", text)}
    unlinked = [
        source
        for reference in references
        if at(reference, "type") == "sources_footnote"
        for source in list_at(reference, "sources")
        if text_at(source, "url").partition("?")[0] not in linked
    ]
    return paragraphs(text, "\n".join(f"- {item}" for item in citations.links(_pages(unlinked))))
