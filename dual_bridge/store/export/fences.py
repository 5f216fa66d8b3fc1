"""Closing the code block in which a Markdown text was cut."""

import re

_OPENING = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")


def closed(text: str) -> str:
    """An answer cut inside a code block would swallow all that follows it."""
    opening = None
    for line in text.split("\n"):
        if opening is None:
            opening = _OPENING.match(line)
        elif line.strip().startswith(opening[1]) and len(set(line.strip())) == 1:
            opening = None
    return f"{text}\n{opening[0]}" if opening else text
