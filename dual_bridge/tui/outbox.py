"""Sending what is in the input: once, and taking it out only when the engine has it."""

from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from dual_bridge.config.textfile import with_files
from dual_bridge.core.commands import AddRelayNote, SendPrompt
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.routing import PAIR, Routed, is_blank, parse_input, targets_of
from dual_bridge.i18n import _
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say

if TYPE_CHECKING:
    from dual_bridge.tui.widgets.composer import Composer


def as_typed(targets: Sequence[int], text: str, windows: tuple[int, ...] = PAIR) -> str:
    """The line that sends this text to these windows."""
    if len(targets) == 1:
        return f"-{targets[0]} {text}"
    looks_routed = targets_of(text.lstrip("\\"), windows) != windows
    return f"\\{text}" if looks_routed else text


class Outbox:
    def __init__(self, composer: "Composer", session: Session) -> None:
        self._composer, self._session = composer, session
        # The input at each Enter that the engine has not answered yet, and whether it is a note.
        self._entered: deque[tuple[str, bool]] = deque()

    def send(self, *, note: bool = False) -> None:
        self._entered.append((self._composer.text, note))
        if len(self._entered) == 1:
            self._send_first()

    def _routed(self, typed: str) -> Routed:
        files, windows = self._composer.files, self._composer.windows
        if not files:
            return parse_input(typed, windows)
        # A file may go with no words, so the prefix is read with a stand-in for them.
        targets, text = parse_input(f"{typed} ." if len(typed) < 3 else f"{typed}.", windows)
        return Routed(targets, with_files(text[:-1].rstrip(), files))

    def _send_first(self) -> None:
        composer, (typed, note) = self._composer, self._entered[0]
        files = list(composer.files)
        try:
            targets, text = self._routed(typed)
        except BridgeError as error:
            self._refused(error.problem)
            return

        def answered(problem: Problem | None) -> None:
            if problem:
                self._refused(problem)
                return
            composer.take_off(typed, files)
            composer.post_message(
                Say("quiet", _("The note joins the next forward.") if note else "")
            )
            self._entered.popleft()
            rests = ((t.removeprefix(typed), n) for t, n in self._entered if t.startswith(typed))
            self._entered = deque((rest, n) for rest, n in rests if not is_blank(rest))
            if self._entered:
                self._send_first()

        command = AddRelayNote if note else SendPrompt
        self._session.send(command(targets=targets, text=text), answered)

    def _refused(self, problem: Problem) -> None:
        self._entered.clear()
        self._composer.post_message(Say.problem(problem))
