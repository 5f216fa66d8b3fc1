"""Canvas documents, which the model writes through a tool and the page shows as its answer."""

import re
from typing import Any

from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.sites.markdown import fenced
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at

CREATE, UPDATE = "canmore.create_textdoc", "canmore.update_textdoc"
_MAX_UPDATES = 200  # each reads the whole document
_EVERYTHING = re.compile(r"(\(\?s\))?\^?(\.|\[\\s\\S\])[*+]\$?")
_LITERAL = re.compile(r"(?:[^\\.^$*+?{}\[\]|()]|\\\W)++")


class Canvas:
    def __init__(self) -> None:
        self._content = ""
        self._kind = ""
        self._updates = 0
        self.has_unknown_edit = False

    def call(self, tool: str, arguments: str) -> None:
        call = parse_or_none(arguments)
        if tool == CREATE:
            self._content, self._kind = text_at(call, "content"), text_at(call, "type")
        for update in list_at(call, "updates"):
            self._update(update)

    def markdown(self) -> str:
        if not self._content or not self._kind.startswith("code/"):
            return self._content
        return fenced(self._content.removesuffix("\n"), self._kind.removeprefix("code/"))

    def _update(self, update: Any) -> None:
        """A model's pattern is never run: it could take for ever."""
        pattern, new = text_at(update, "pattern"), text_at(update, "replacement")
        if _EVERYTHING.fullmatch(pattern):
            self._content = new
            return
        self._updates += 1
        is_literal = self._updates <= _MAX_UPDATES and _LITERAL.fullmatch(pattern)
        old = re.sub(r"\\(\W)", r"\1", pattern) if is_literal else ""
        times = self._content.count(old) if old else 0
        if times and len(self._content) + times * len(new) <= MAX_ANSWER_CHARS:
            self._content = self._content.replace(old, new, -1 if at(update, "multiple") else 1)
        else:
            self._content, self.has_unknown_edit = "", True
