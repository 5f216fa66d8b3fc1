"""The keys of this run: the defaults, with the person's own from [keys]."""

import os
import re
import string
import sys
from collections.abc import Mapping
from functools import cache

from textual.binding import Binding
from textual.keys import key_to_character

from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.i18n import _
from dual_bridge.tui.actions import ACTIONS, Scope, unbound

_NAMED = re.compile(
    r"f([1-9]|1\d|2[0-4])|enter|space|tab|escape|backspace|delete|insert"
    r"|home|end|pageup|pagedown|up|down|left|right"
)
_MODIFIERS = {"alt", "ctrl", "shift", "super"}
_SAME_AS_ANOTHER = {"ctrl+m", "ctrl+i", "ctrl+h"}  # a terminal sends Enter, Tab and Backspace
_FIXED = {"escape": "stop", "ctrl+c": "stop", "tab": "focus", "shift+tab": "focus"}
_EDITING = {"backspace", "delete", "left", "right", "up", "down", "home", "end"}
_SHOWN = {"pageup": "PgUp", "pagedown": "PgDn", "up": "↑", "down": "↓", "escape": "Esc"}


def _key_of(character: str) -> str:
    """Textual's name for it. In a binding, a comma would part two keys."""
    (binding,) = Binding.make_bindings([("comma" if character == "," else character, "")])
    return binding.key


_PUNCTUATION = {_key_of(each): each for each in string.punctuation}
_LATIN = dict(
    zip(
        "йцукенгшщзхъфывапролджэячсмитьбюёіїєТ",
        map(_key_of, "qwertyuiop[]asdfghjkl;'zxcvbnm,.`s]'N"),
        strict=True,
    )
)

_VS_CODE_TAKES = {"ctrl+q", "f1", "f5"}
_VS_CODE_TAKES_OUTSIDE_MACOS = {"ctrl+p", "ctrl+j", "ctrl+f", "ctrl+g", "shift+enter"}

# The scopes that are live together, in which a key can mean only one thing.
_TOGETHER: list[set[Scope]] = [
    {"app", "main", "answers", "input"},
    {"app", "main", "answers", "transcript", "message"},
    {"app", "history"},
    {"app", "grid", "input"},
    {"app", "grid", "transcript", "message"},
]


def on_latin_layout(key: str) -> str:
    """The name of the same physical key, for one pressed on a Cyrillic layout."""
    modifiers, plus, last = key.rpartition("+")
    return modifiers + plus + _LATIN.get(last, last)


def _character_of(key: str) -> str | None:
    """Textual's own function forgets the names that it has shortened, such as "slash"."""
    return _PUNCTUATION.get(key) or key_to_character(key)


def _normal(key: str) -> str | None:
    key = key.strip()
    *modifiers, last = [key] if len(key) == 1 else key.lower().replace(" ", "").split("+")
    if len(last) == 1:
        last = on_latin_layout(last) if last.isalnum() else _key_of(last)
    elif not (_NAMED.fullmatch(last) or (last and _character_of(last))):
        return None
    name = "+".join([*sorted(modifiers), last])
    return name if set(modifiers) <= _MODIFIERS and name not in _SAME_AS_ANOTHER else None


def _types(key: str) -> bool:
    character = _character_of(key.removeprefix("shift+"))
    return key in _EDITING or bool(character and character.isprintable())


def _taken_by_the_terminal() -> set[str]:
    if os.environ.get("TERM_PROGRAM") != "vscode":
        return set()
    return _VS_CODE_TAKES | (set() if sys.platform == "darwin" else _VS_CODE_TAKES_OUTSIDE_MACOS)


def _is_awkward(key: str) -> bool:
    """On a Mac, Option types a letter unless the terminal is told otherwise."""
    return sys.platform == "darwin" and key.startswith("alt+")


class Keymap:
    def __init__(self, own: Mapping[str, str], file: str = "config.toml") -> None:
        """UsageError for a wrong action, a wrong key, or a key with two meanings."""
        self._keys = {id: list(action.keys) for id, action in ACTIONS.items()}
        self._taken = _taken_by_the_terminal()
        self.changed: dict[str, str] = {}
        for given, keys in own.items():
            id = given.replace("-", "_")
            if id not in ACTIONS:
                known = ", ".join(ACTIONS)
                raise UsageError(errors.UNKNOWN_ACTION(file=file, action=given, known=known))
            self._keys[id] = [self._checked(id, key, file) for key in keys.split(",")]
            self.changed[id] = ",".join(self._keys[id])
        self._give_way()
        self._refuse_clashes(file)
        self.label = cache(self._label)  # the footer asks for a dozen at every change of state

    def _give_way(self) -> None:
        own = {id: self._keys[id] for id in self.changed}
        for id, action in ACTIONS.items():
            scopes = {scope for group in _TOGETHER if action.scope in group for scope in group}
            taken = {key for other in own if ACTIONS[other].scope in scopes for key in own[other]}
            if id not in own and (lost := taken.intersection(action.spare)):
                self._keys[id] = [key for key in action.keys if key not in lost]
                self.changed[id] = ",".join(self._keys[id]) or unbound(id)

    def _checked(self, id: str, given: str, file: str) -> str:
        key = _normal(given)
        if key is None:
            raise UsageError(errors.UNKNOWN_KEY(file=file, action=id, key=given))
        while_typing = ACTIONS[id].scope not in ("answers", "transcript", "message")
        if (while_typing and _types(key)) or _FIXED.get(key) == "focus":
            raise UsageError(errors.KEY_IS_TEXT(file=file, action=id, key=given))
        return key

    def _refuse_clashes(self, file: str) -> None:
        for scopes in _TOGETHER:
            owners = dict(_FIXED)
            for id, keys in self._keys.items():
                for key in keys if ACTIONS[id].scope in scopes else ():
                    if (other := owners.setdefault(key, id)) != id:
                        problem = errors.KEY_TAKEN(file=file, action=id, other=other, key=key)
                        raise UsageError(problem)

    def action_for(self, key: str, scope: Scope) -> str | None:
        ids = (id for id, keys in self._keys.items() if key in keys and ACTIONS[id].scope == scope)
        return next(ids, None)

    def _label(self, id: str, *, short: bool = False, typing: bool = True) -> str:
        """An action's best key in this terminal, as people write it: "Ctrl+J", or "^J".

        Outside the input, which `typing` False means, a plain letter will do.
        """
        in_panel = not typing or ACTIONS[id].scope in ("transcript", "message")
        keys = [k for k in self._keys[id] if k not in self._taken and (in_panel or not _types(k))]
        if not keys:
            return ""
        key = min(keys, key=_is_awkward)
        if _is_awkward(key) and not in_panel and any(map(_types, self._keys[id])):
            return f"Tab,{self.label(id, typing=False)}"
        *modifiers, last = key.split("+")
        if not _NAMED.fullmatch(last):
            last = _character_of(last) or last
        if modifiers or len(last) > 1:
            last = _SHOWN.get(last, last.capitalize())
        label = "+".join([*(modifier.capitalize() for modifier in modifiers), last])
        return label.replace("Ctrl+", "^") if short else label

    def route(self, id: str) -> str:
        """The key; for an action without one, the palette's key and the action's name."""
        return self.label(id) or f"{self.label('palette')} › {_(ACTIONS[id].label)}"

    def hint(self, id: str, words: str) -> str:
        """Words for what a key does, with the key."""
        if not self.label(id):
            return self.route(id)
        return _("{key}: {action}").format(key=self.label(id), action=words)
