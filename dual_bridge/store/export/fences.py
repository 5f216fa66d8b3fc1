"""Finding the code blocks of a Markdown text."""

import re
from collections.abc import Iterator

_OPENING = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")


def blocks(text: str) -> Iterator[tuple[str, str | None]]:
    """The text in pieces, each with the fence it lacks: "" for whole code, None for prose."""
    lines: list[str] = []
    opening = None
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        if opening is None and (opening := _OPENING.match(line)):
            yield "".join(lines), None
            lines = [line]
            continue
        lines.append(line)
        if opening and line.strip().startswith(opening[1]) and len(set(line.strip())) == 1:
            yield "".join(lines), ""
            lines, opening = [], None
    yield "".join(lines), opening[0] if opening else None


def closed(text: str) -> str:
    """An answer cut inside a code block would swallow all that follows it."""
    *_, (_piece, missing) = blocks(text)
    return f"{text}\n{missing}" if missing else text
