"""Citations as Markdown links: `[[3]](url)` where a site numbers them, else `([title](url))`."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from dual_bridge.sites.markdown import bounded, in_prose, is_web_address, link, parts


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


def inserted(text: str, citations: Iterable[tuple[int, str]]) -> str:
    """Put each (offset, citation) after the words before it. One inside code follows that code."""
    waiting, written, start = deque(citations), [], 0
    if not waiting:
        return text
    for is_code, part in parts(text):
        copied = 0
        while waiting and waiting[0][0] <= start + len(part):
            offset, citation = waiting.popleft()
            words = part[copied:] if is_code else part[copied : offset - start].rstrip()
            copied += len(words)
            if is_code and "\n" in part:
                written += [words, f"{citation}\n" if part.endswith("\n") else f"\n{citation}"]
            else:
                written += [words, f" {citation}"]
        written.append(part[copied:])
        start += len(part)
    return "".join(written)
