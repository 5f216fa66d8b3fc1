"""What a reader needs of a prompt: the person's own words, and a line on all the rest."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dual_bridge.core.turn import Source, Turn
from dual_bridge.i18n import _, ngettext

_QUOTE = "[[BEGIN QUOTE "
_MOST_LINES, _MOST_CHARS, _OPENING_CHARS, _MOST_NAMES = 6, 500, 160, 3


class Outline(NamedTuple):
    """`rest` says what `words` leaves out, and is empty if they are the whole prompt."""

    words: str
    rest: str = ""


def line_count(text: str) -> str:
    count = text.count("\n") + (not text.endswith("\n"))
    return ngettext("{count} line", "{count} lines", count).format(count=count)


def is_forward(turn: Turn) -> bool:
    """Whether the prompt carries another chat's answer."""
    quotes = turn.source is Source.SYSTEM and _QUOTE in turn.prompt.text
    return turn.source is Source.RELAY or bool(turn.forwarded_from) or quotes


def own_words(turn: Turn) -> str:
    """What the person wrote of a prompt, without its files."""
    typed = turn.source in (Source.USER_UI, Source.USER_CHAT_TAB) and not turn.step
    return turn.own_words or (turn.prompt.without_context if typed else "")


def new_words(turns: Iterable[Turn]) -> dict[str, str]:
    """By turn, the person's words. A relay takes them to each chat, but they are new only once."""
    words: dict[str, str] = {}
    said: list[str] = []
    heard: dict[int, int] = {}  # how much had been said by each window's last turn
    for turn in turns:
        rest = f"\n{own_words(turn)}\n"
        for earlier in said[heard.get(turn.window, 0) :] if turn.auto_relay else ():
            rest = rest.replace(f"\n{earlier}\n", "\n", 1)
        words[turn.id] = rest[1:-1]
        said += filter(None, [words[turn.id]])
        heard[turn.window] = len(said)
    return words


def outline(turn: Turn, title_of: Callable[[str], str], words: str | None = None) -> Outline:
    """`words` are those of the person's that are to be shown, if not all."""
    text, words = turn.prompt.text, own_words(turn) if words is None else words
    words = words or ("" if is_forward(turn) else turn.prompt.without_context)
    if words.count("\n") >= _MOST_LINES or len(words) > _MOST_CHARS:
        words = words.lstrip()[:_OPENING_CHARS].partition("\n")[0].rstrip() + " …"
    if words == text:
        return Outline(text)
    what = ""
    if turn.forwarded_from:
        what = _("from {chats}").format(chats=", ".join(map(title_of, turn.forwarded_from)))
    elif is_forward(turn):
        what = _("forwarded")
    elif files := [file.name for file in turn.prompt.text_files]:
        what = "+ " + _some(files)
    elif turn.own_words:
        what = _("as sent")
    return Outline(words, f"{what}, {line_count(text)}" if what else line_count(text))


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names)
    count = len(names) - 1
    more = ngettext("{name} and {count} more file", "{name} and {count} more files", count)
    return more.format(name=names[0], count=count)


def by_prompt(turns: Iterable[Turn]) -> list[list[Turn]]:
    """The turns in order, with those of one message to several windows together."""
    groups: list[list[Turn]] = []
    for turn in turns:
        if groups and all(_same_message(other, turn) for other in groups[-1]):
            groups[-1].append(turn)
        else:
            groups.append([turn])
    return groups


def _same_message(first: Turn, second: Turn) -> bool:
    same_text = (first.source, first.prompt.text) == (second.source, second.prompt.text)
    return same_text and first.window != second.window
