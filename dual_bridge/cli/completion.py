"""What the shell offers for a site, a recipe or an ID. With broken settings it offers nothing."""

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dual_bridge.config.config import Config

_RECENT = 30


def rejoin_bash_words() -> None:
    """Bash hands `--to=cha` over as three lines, and replaces only the last."""
    words = os.environ.get("COMP_WORDS", "").split("\n")
    if not 0 < (at := int(os.environ.get("COMP_CWORD") or 0)) < len(words):
        return
    before = re.sub(r"\n([=:])\n", r"\1", "\n".join(words[:at])).removesuffix("\n=").split("\n")
    os.environ.update(COMP_WORDS="\n".join([*before, words[at]]), COMP_CWORD=str(len(before)))


def _found(look: Callable[["Config"], list[str]]) -> list[str]:
    from dual_bridge.config.load import load_config
    from dual_bridge.core.phrase import BridgeError

    try:
        return look(load_config())
    except BridgeError:
        return []


def sites(incomplete: str) -> list[str]:
    """Also the last name of a list with commas."""
    from dual_bridge.config.endpoints import endpoint_names

    before = incomplete[: incomplete.rfind(",") + 1]
    names = _found(lambda config: [*config.profiles, *endpoint_names(config.settings)])
    return [before + name for name in names]


def targets(incomplete: str) -> list[str]:
    return ["both", *sites(incomplete)]


def recipes() -> list[str]:
    from dual_bridge.config.recipes import list_recipes

    return _found(lambda config: [entry.name for entry in list_recipes(config.paths)])


def ids() -> list[str]:
    from dual_bridge.store.history import History

    def recent(config: "Config") -> list[str]:
        with History.of(config) as history:
            return ["last", *(each.short_id for each in history.conversations(_RECENT))]

    return _found(recent)
