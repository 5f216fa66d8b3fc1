"""What a chat offers to choose from, and matching a name against that."""

import re
from collections.abc import Sequence

from dual_bridge.core.errors import options as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError

# A version is one word, whether a menu writes "4.5" or an id "4-5". A size such as "3-8b" is not.
_WORD = re.compile(r"\d+(?:\.\d+|-\d(?![\da-z]))*|[^\W\d_]+")
_NAMED_IN_ERROR = 20


class Choice(Frozen):
    name: str
    selected: bool = False
    locked: bool = False  # listed, but not open to this account


class Choices(Frozen):
    """`search` and `temporary` say whether the chat has that option."""

    models: tuple[Choice, ...] = ()
    efforts: tuple[Choice, ...] = ()
    search: bool = False
    temporary: bool = False


def words_of(name: str) -> list[str]:
    return [word.replace("-", ".") for word in _WORD.findall(name.casefold())]


def _fits(wanted: list[str], name: list[str]) -> bool:
    """Each word in its order, whole or begun. A number must be whole: 5 is neither 4.5 nor 5.1."""
    rest = iter(name)
    return bool(wanted) and all(
        any(each == word or (word.isalpha() and each.startswith(word)) for each in rest)
        for word in wanted
    )


def listed(choices: Sequence[Choice]) -> str:
    names = [choice.name for choice in choices if not choice.locked]
    return ", ".join(names[:_NAMED_IN_ERROR] + ["…"] * bool(names[_NAMED_IN_ERROR:])) or "—"


def pick(wanted: str, choices: Sequence[Choice], *, option: str, title: str) -> Choice:
    """The choice of exactly that name, or else the only one that it fits. Raises BridgeError."""
    words = words_of(wanted)
    found = (
        [each for each in choices if each.name == wanted]
        or [each for each in choices if words and words_of(each.name) == words]
        or [each for each in choices if _fits(words, words_of(each.name))]
    )
    about = {"title": title, "option": option, "choices": listed(choices)}
    if not found:
        raise BridgeError(errors.UNKNOWN_CHOICE(wanted=wanted, **about))
    if len(found) > 1:
        about["choices"] = listed([Choice(name=each.name) for each in found])
        raise BridgeError(errors.AMBIGUOUS_CHOICE(wanted=wanted, **about))
    if found[0].locked:
        raise BridgeError(errors.CHOICE_LOCKED(wanted=found[0].name, **about))
    return found[0]
