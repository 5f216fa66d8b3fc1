"""Rewriting a site's own marks in an answer, without touching its code."""

import re
from collections.abc import Callable, Iterator

from dual_bridge.core.limits import MAX_ANSWER_CHARS

Replace = Callable[[re.Match[str]], str]

FENCE_START = r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?"  # what may precede a fence on its line
CODE_SPAN = r"``[^\n]{1,500}?``|`[^`\n]{1,500}`"
_FENCE = re.compile(FENCE_START + r"(`{3,}(?=[^`]*$)|~{3,})(.*)", re.S)
_CODE_SPAN = re.compile(f"({CODE_SPAN})")


def blocks(text: str) -> Iterator[tuple[bool, str]]:
    """The text in pieces, each with whether it is fenced code."""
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


def parts(text: str) -> Iterator[tuple[bool, str]]:
    """The text in pieces, each with whether it is code, fenced or inline."""
    for is_code, block in blocks(text):
        for index, part in enumerate([block] if is_code else _CODE_SPAN.split(block)):
            yield is_code or index % 2 == 1, part


def prose_of(text: str) -> str:
    return "".join(part for is_code, part in parts(text) if not is_code)


def in_prose(text: str, rewrite: Callable[[str], str]) -> str:
    return "".join(part if is_code else rewrite(part) for is_code, part in parts(text))


def bounded(replace: Replace) -> Replace:
    """Short marks can stand for long links. Past the answer's limit, which refuses it, none do."""
    written = 0

    def limited(match: re.Match[str]) -> str:
        nonlocal written
        text = replace(match) if written <= MAX_ANSWER_CHARS else ""
        written += len(text)
        return text

    return limited


def is_web_address(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def link(label: str, url: str) -> str:
    """Plain words, where the address is not a web address."""
    label = " ".join(label.split())
    if not is_web_address(url):
        return label
    target = re.sub(r"[\s()<>]", lambda match: f"%{ord(match[0]) & 0xFF:02X}", url)
    label = label or url.split("/")[2]
    if not re.fullmatch(r"\[\d+\]", label):
        label = re.sub(r"[\[\]\\]", r"\\\g<0>", label)
    return f"[{label}]({target})"


def fenced(code: str, language: str = "") -> str:
    """The fence is longer than any inside the code."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    language = re.sub(r"[^\w+#.-]", "", language)
    return f"{fence}{language}\n{code}\n{fence}"


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
