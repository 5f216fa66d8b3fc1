"""The one-line bars: the status at the top, and the keys at the bottom."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from dual_bridge.core.events import RelayStatus, RunStatus
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.i18n import N_, _
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.look import Look, look_of
from dual_bridge.tui.signals import Perform
from dual_bridge.tui.words import chat_state, one_line, role_name

_BOLD = Style(bold=True)
_BUTTON = Style(bold=True, reverse=True)
_RELAY_STATES = {
    "off": N_("relay off"),
    "interrupted": N_("relay interrupted"),
    "on": N_("relay on"),
    "paused": N_("relay paused"),
    "ended": N_("relay ended"),
    "stopped": N_("relay stopped"),
}
_DISCUSSION_STATES = {
    "interrupted": N_("discussion interrupted"),
    "on": N_("discussion on"),
    "paused": N_("discussion paused"),
    "ended": N_("discussion ended"),
    "stopped": N_("discussion stopped"),
}
_RUN_STATES = {"halted": N_("halted"), "done": N_("done"), "stopped": N_("stopped")}
ARROWS = {"both": "1↔2", "1to2": "1→2", "2to1": "2→1"}


class Part(NamedTuple):
    text: str
    style: Style | None = None
    action: str | None = None


class Bar(Widget):
    ALLOW_SELECT = False

    def lines(self, width: int) -> list[list[Part]]:
        raise NotImplementedError

    def _line(self, y: int) -> list[Part]:
        lines = self.lines(self.size.width)
        return lines[y] if y < len(lines) else []

    def render_line(self, y: int) -> Strip:
        width, base = self.size.width, self.rich_style
        segments = [Segment(part.text, base + part.style) for part in self._line(y)]
        return Strip(segments).adjust_cell_length(width, base)

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for part in self._line(event.y):
            if 0 <= x < cell_len(part.text) and part.action:
                self.post_message(Perform(part.action))
            x -= cell_len(part.text)


def _width(parts: Sequence[Part]) -> int:
    return sum(cell_len(part.text) for part in parts)


def stop_button(keys: Keymap, look: Look, *, active: bool) -> Part:
    style = _BUTTON + look.error if active else look.quiet
    return Part(f" {keys.label('stop', short=True)} {_('Stop')} ", style, "stop")


class StatusBar(Bar):
    def __init__(self, keys: Keymap, *, demo: bool) -> None:
        super().__init__()
        self._keys, self._demo = keys, demo
        self.windows: dict[int, ChatStatus] = {}
        self.relay: RelayStatus | None = None
        self.run: RunStatus | None = None
        self.answering = False

    @property
    def can_stop(self) -> bool:
        return (
            self.answering
            or any(status.state is ChatState.GENERATING for status in self.windows.values())
            or bool(self.relay and self.relay.state in ("on", "paused"))
            or bool(self.run and self.run.state in ("running", "halted"))
        )

    def lines(self, width: int) -> list[list[Part]]:
        """The most detailed form that fits. Stop is always there."""
        look = look_of(self.app)
        stop = stop_button(self._keys, look, active=self.can_stop)
        right = [*self._work(), Part(" "), stop]
        for detail in (2, 1, 0):
            left = self._windows(detail)
            if (room := width - _width(left) - _width(right)) >= 0:
                return [[*left, Part(" " * room), *right]]
        words = "".join(part.text for part in [*left, *right[:-1]])
        cut = Strip([Segment(words)]).adjust_cell_length(max(0, width - _width([stop])))
        return [[Part(cut.text, action="relay"), right[-1]]]

    def _windows(self, detail: int) -> list[Part]:
        look = look_of(self.app)
        parts = [Part(f" {_('DEMO')} ", _BUTTON + look.warning)] if self._demo else []
        for number, status in sorted(self.windows.items()):
            light, word = chat_state(status)
            title = f" {one_line(status.title)}" if detail > 1 else ""
            parts.append(Part(f" {number}{title}", _BOLD, f"window_{number}"))
            if detail and self.relay and (role := self.relay.roles.get(number)):
                parts.append(Part(f" {one_line(role_name(role), 12)}", look.accent, "roles"))
            parts.append(Part(f" {light} {word} " if detail else f" {light}"))
            if status.capture == "dom":
                parts.append(Part(f"{_('(page)')} ", look.warning))
        return parts

    def _work(self) -> list[Part]:
        look, relay, run = look_of(self.app), self.relay, self.run
        if run:
            state = _(_RUN_STATES[run.state]) if run.state in _RUN_STATES else ""
            step = run.step if run.state in ("running", "halted") else ""
            words = " · ".join(one_line(word, 40) for word in (run.recipe, step, state) if word)
            return [Part(f" {words}", _BOLD + look.relay, "carry_on")]
        if relay is None:
            return []
        colour = {"off": look.quiet, "on": look.model, "stopped": look.error}
        # A stored relay that can go on is off too, but "off" beside "F5: continue" would puzzle.
        shown = "interrupted" if relay.state == "off" and relay.can_carry_on else relay.state
        states = _RELAY_STATES | (_DISCUSSION_STATES if relay.in_turn else {})
        words = f" {_(states[shown])} {relay.count}/{relay.limit}"
        parts = [Part(words, _BOLD + colour.get(shown, look.warning), "relay")]
        if relay.direction != "both" or (relay.state in ("on", "paused") and not relay.in_turn):
            parts.append(Part(f" {ARROWS[relay.direction]}", look.accent, "direction"))
        if relay.step_mode:
            parts.append(Part(f" {_('step')}", look.accent, "step_mode"))
        return parts


class Hint(NamedTuple):
    key: str
    words: str
    action: str | None = None


class KeyBar(Bar):
    """As many hints as fit, in order. The last one always shows."""

    def __init__(self, hints: Sequence[Hint] = (), most_lines: int = 1) -> None:
        super().__init__()
        self._hints, self._most_lines = hints, most_lines
        if most_lines > 1:
            self.styles.height = "auto"

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines(width))

    def show(self, hints: Sequence[Hint]) -> None:
        if hints != self._hints:
            self._hints = hints
            self.refresh()

    def lines(self, width: int) -> list[list[Part]]:
        look = look_of(self.app)
        pairs = [
            [Part(f" {key}", _BOLD + look.accent, action), Part(f" {words} ", look.quiet, action)]
            for key, words, action in self._hints
            if key
        ]
        while len(lines := _wrapped(pairs, width)) > self._most_lines:
            del pairs[-2]
        return lines


def _wrapped(groups: Sequence[list[Part]], width: int) -> list[list[Part]]:
    lines: list[list[Part]] = [[]]
    for group in groups:
        if lines[-1] and _width([*lines[-1], *group]) > width:
            lines.append([])
        lines[-1] += group
    return lines
