"""Rewriting a site's own marks in an answer, without touching its code."""

import re
from collections.abc import Callable, Iterator

from dual_bridge.core.limits import MAX_ANSWER_CHARS

Replace = Callable[[re.Match[str]], str]

_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)", re.S)
_CODE_SPAN = re.compile(r"(``[^\n]{1,500}?``|`[^`\n]{1,500}`)")


def _blocks(text: str) -> Iterator[tuple[bool, str]]:
    fence = ""
    lines: list[str] = []
    for line in text.splitlines(keepends=True):
        mark = _FENCE.match(line)
        if mark and not fence:
            yield False, "".join(lines)
            fence, lines = mark[1], [line]
            continue
        lines.append(line)
        if mark and mark[1].startswith(fence) and not mark[2].strip():
            yield True, "".join(lines)
            fence, lines = "", []
    yield bool(fence), "".join(lines)


def _parts(text: str) -> Iterator[tuple[bool, str]]:
    for is_code, block in _blocks(text):
        for index, part in enumerate([block] if is_code else _CODE_SPAN.split(block)):
            yield is_code or index % 2 == 1, part


def prose_of(text: str) -> str:
    return "".join(part for is_code, part in _parts(text) if not is_code)


def in_prose(text: str, rewrite: Callable[[str], str]) -> str:
    return "".join(part if is_code else rewrite(part) for is_code, part in _parts(text))


def bounded(replace: Replace) -> Replace:
    """Short marks can stand for long links. Past the answer's limit, which refuses it, none do."""
    written = 0

    def limited(match: re.Match[str]) -> str:
        nonlocal written
        text = replace(match) if written <= MAX_ANSWER_CHARS else ""
        written += len(text)
        return text

    return limited


def link(label: str, url: str) -> str:
    """Plain words, where the address is not a web address."""
    label = " ".join(label.split())
    if not url.startswith(("http://", "https://")):
        return label
    target = re.sub(r"[\s()<>]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", url)
    label = label or url.split("/")[2]
    if not re.fullmatch(r"\[\d+\]", label):
        label = re.sub(r"[\[\]\\]", r"\\\g<0>", label)
    return f"[{label}]({target})"


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
