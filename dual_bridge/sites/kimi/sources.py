"""The pages that a Kimi answer cites, and its three kinds of citation mark."""

import re
from typing import Any

from dual_bridge.sites.citations import link_marks, titled
from dual_bridge.sites.markdown import bounded, in_prose
from dual_bridge.wire.values import at, list_at, text_at

_FOOTNOTE = re.compile(r"\[\^(\d{1,4})\^\]")
# A kind, such as "cite" or "article", then the results that it names. The last may be cut off.
_MARK = re.compile(
    r"(?:\ue3a0|<REF>(?=[a-z_]+✦))([a-z_]+)"
    r"(?:(?:(?!</?REF>)[^\ue3a0\ue3a8])*+(?:\ue3a8|</REF>)|[^\s\ue3a0<]*+\Z)"
)
_RESULT = re.compile(r"[a-z_]{1,40}:\d{1,4}#\d{1,4}")


class Sources:
    def __init__(self) -> None:
        self._pages: dict[str, tuple[str, str]] = {}

    def add(self, result: Any, place: str = "") -> None:
        """A footnote's number is a result's `id`, never its position in a list."""
        page = text_at(result, "base", "title"), text_at(result, "base", "url")
        keys = [place, *(text_at(result, key) for key in ("id", "refIndex", "refKey"))]
        if page[1]:
            self._pages.update(dict.fromkeys(filter(None, keys), page))

    def add_message(self, message: Any) -> None:
        for key in ("searchChunks", "usedSearchChunks"):
            for result in list_at(message, "refs", key):
                self.add(result)
        for reference in list_at(message, "references"):
            for item in list_at(reference, "items"):
                self.add(at(item, "search"))

    def linked(self, text: str) -> tuple[str, set[str]]:
        """The text with links for its marks, and the kinds of mark that have no known page."""
        unknown: set[str] = set()

        def url_of(number: int) -> str:
            if str(number) not in self._pages:
                unknown.add("cite")
            return self._pages.get(str(number), ("", ""))[1]

        @bounded
        def cite(match: re.Match[str]) -> str:
            keys = _RESULT.findall(match[0])
            found = titled(self._pages[key] for key in keys if key in self._pages)
            if not found:
                unknown.add(match[1])
            return found

        text = link_marks(text, _FOOTNOTE, url_of)
        if "\ue3a0" in text or "<REF>" in text:
            text = in_prose(text, lambda prose: _MARK.sub(cite, prose))
        return text, unknown
