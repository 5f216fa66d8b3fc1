"""Qwen's `function_call` frames. Only the site's own tools have a `function_id`."""

from typing import Any

from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import ToolUse
from dual_bridge.sites.qwen.phases import THINKING_PHASES
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.values import text_at

_MAX_KEPT = 100


class ToolFrames:
    def __init__(self) -> None:
        self._ran: set[str] = set()
        self._calls: list[tuple[str, str]] = []
        self._lead_in = ""
        self._refused = False

    def add(self, delta: dict[str, Any], text: Rope) -> None:
        """`text` is the answer so far."""
        if self._calls and delta.get("role") == "function" and not delta.get("function_id"):
            self._refused = True
        if "function_call" not in delta or not (name := text_at(delta, "function_call", "name")):
            return
        if delta.get("function_id"):
            if len(self._ran) < _MAX_KEPT:
                self._ran.add(name)
        elif not self._refused and text_at(delta, "phase") not in THINKING_PHASES:
            arguments = text_at(delta, "function_call", "arguments")  # all of them so far
            if not self._calls:
                self._lead_in = str(text)
            elif name == self._calls[-1][0] and arguments.startswith(self._calls[-1][1]):
                self._calls.pop()
            if len(self._calls) < _MAX_KEPT:
                self._calls.append((name, arguments))

    def used(self) -> ToolUse:
        calls = tuple((well_formed(name), well_formed(given)) for name, given in self._calls)
        lead_in = well_formed(self._lead_in)
        return ToolUse(
            ran=tuple(sorted(self._ran)), calls=calls, lead_in=lead_in, refused=self._refused
        )
