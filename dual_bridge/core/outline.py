"""What a reader needs of a prompt: the person's own words, and a line on all the rest."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dual_bridge.core.turn import Source, Turn
from dual_bridge.i18n import _, ngettext

_FILE = re.compile(r"(?:\A|\n\n)([^\n]{1,300}):\n(`{3,})\w*\n")
_FILE_NAME = re.compile(r"\S*[./]\w+|\S+file|[A-Z]{4,}|.*\.\w{1,8}")
_QUOTE = "[[BEGIN QUOTE "
_MOST_LINES, _MOST_CHARS, _OPENING_CHARS, _MOST_NAMES = 6, 500, 160, 3


class Outline(NamedTuple):
    """`rest` says what `words` leaves out, and is empty if they are the whole prompt."""

    words: str
    rest: str = ""


@lru_cache(16)  # a turn is shown again for every piece of its answer
def split_files(text: str) -> tuple[str, tuple[str, ...]]:
    """A prompt without the text files that end it, and their names."""
    start, at, names = len(text), 0, list[str]()
    while opening := _FILE.search(text, at):
        end = text.find(f"\n{opening[2]}", opening.end() - 1)
        if end < 0:
            break
        if opening.start() != at:
            names = []
        if not names:
            start = opening.start()
        names = [*names, opening[1]] if _FILE_NAME.fullmatch(opening[1]) else []
        at = end + 1 + len(opening[2])
    return (text[:start], tuple(names)) if names and not text[at:].strip() else (text, ())


def line_count(text: str) -> str:
    count = text.count("\n") + (not text.endswith("\n"))
    return ngettext("{count} line", "{count} lines", count).format(count=count)


def is_forward(turn: Turn) -> bool:
    """Whether the prompt carries another chat's answer."""
    quotes = turn.source is Source.SYSTEM and _QUOTE in turn.prompt.text
    return turn.source is Source.RELAY or bool(turn.forwarded_from) or quotes


def own_words(turn: Turn) -> str:
    """What the person wrote of a prompt, with the files that they attached."""
    typed = turn.source in (Source.USER_UI, Source.USER_CHAT_TAB) and not turn.step
    return turn.own_words or (turn.prompt.text if typed else "")


def outline(turn: Turn, title_of: Callable[[str], str]) -> Outline:
    text = turn.prompt.text
    words, files = split_files(own_words(turn) or ("" if is_forward(turn) else text))
    if words.count("\n") >= _MOST_LINES or len(words) > _MOST_CHARS:
        words = words.lstrip()[:_OPENING_CHARS].partition("\n")[0].rstrip() + " …"
    if words == text:
        return Outline(text)
    what = ""
    if turn.forwarded_from:
        what = _("from {chats}").format(chats=", ".join(map(title_of, turn.forwarded_from)))
    elif is_forward(turn):
        what = _("forwarded")
    elif files:
        what = "+ " + _some(files)
    return Outline(words, f"{what}, {line_count(text)}" if what else line_count(text))


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names)
    count = len(names) - 1
    more = ngettext("{name} and {count} more file", "{name} and {count} more files", count)
    return more.format(name=names[0], count=count)


def same_prompt(first: Turn, second: Turn) -> bool:
    """Whether these are one message to two windows, which a timeline shows once."""
    return (
        first.window != second.window
        and (first.source, first.prompt.text) == (second.source, second.prompt.text)
        and abs(first.created_at - second.created_at) < 2
    )
