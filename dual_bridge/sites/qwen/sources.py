"""The pages that a turn's searches found, by the numbers that its `[[n]]` marks use."""

import re
from typing import Any

from dual_bridge.sites.citations import link_marks
from dual_bridge.wire.values import int_at, list_at, text_at

_MARK = re.compile(r"\[\[(\d{1,4})\]\](?!\()")


class Sources:
    """Numbers run on across searches, and a page that is found twice takes two."""

    def __init__(self) -> None:
        self._urls: dict[int, str] = {}
        self._next = 1
        self._searches: set[tuple[str, ...]] = set()

    def add_result(self, extra: Any) -> None:
        pages = list_at(extra, "tool_result", "docs") or list_at(extra, "web_search_info")
        self.add(pages, int_at(extra, "tool_result", "used_id"))

    def add(self, pages: list[Any], next_free: int | None = None) -> None:
        urls = tuple(text_at(page, "url") for page in pages)
        if not urls or (not next_free and urls in self._searches):  # frames repeat
            return
        self._searches.add(urls)
        first = next_free - len(urls) if next_free else self._next
        self._urls.update(enumerate(urls, first))
        self._next = max(self._next, first + len(urls))

    def linked(self, text: str) -> str:
        return link_marks(text, _MARK, lambda number: self._urls.get(number, ""))
