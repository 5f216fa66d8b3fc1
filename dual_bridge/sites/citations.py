"""Citations as Markdown links: `[[3]](url)` where a site numbers them, else `([title](url))`."""

import re
from collections.abc import Callable, Iterable

from dual_bridge.sites.markdown import bounded, in_prose, is_web_address, link


def numbered(number: int | str, url: str) -> str:
    """Empty without a web address."""
    return link(f"[{number}]", url) if is_web_address(url) else ""


def links(pages: Iterable[tuple[str, str]]) -> list[str]:
    """A link for each distinct (title, url) that has a web address."""
    return list(dict.fromkeys(link(title, url) for title, url in pages if is_web_address(url)))


def titled(pages: Iterable[tuple[str, str]]) -> str:
    """The sources of one statement, in brackets; empty if none has a web address."""
    found = links(pages)
    return f"({', '.join(found)})" if found else ""


def link_marks(text: str, mark: re.Pattern[str], url_of: Callable[[int], str]) -> str:
    """Link each mark outside code, whose first group is its number. One with no address stays.

    So does a match without that group: with one, a pattern can step over maths.
    """
    if not mark.search(text):
        return text

    @bounded
    def cite(match: re.Match[str]) -> str:
        linked = match[1] and numbered(match[1], url_of(int(match[1])))
        is_image = match.string.endswith("!", 0, match.start())  # as Markdown would read it
        return " " * is_image + linked if linked else match[0]

    return in_prose(text, lambda prose: mark.sub(cite, prose))
