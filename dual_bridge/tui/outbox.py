"""Sending what is in the input: once, and taking it out only when the engine has it."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dual_bridge import engine
from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.events import InputReturned
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.routing import PAIR, Routed, is_blank, parse_input, targets_of
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say

if TYPE_CHECKING:
    from dual_bridge.tui.widgets.composer import Composer


_SENDS_REMEMBERED = 20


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
        self._sent: deque[tuple[Prompt, list[Path]]] = deque(maxlen=_SENDS_REMEMBERED)
        self.on_empty: Callable[[], bool] = lambda: False  # True if it has a use for a bare Enter

    def send(self, *, note: bool = False) -> None:
        composer = self._composer
        if not (note or composer.text or composer.files) and self.on_empty():
            return
        self._entered.append((composer.text, note))
        if len(self._entered) == 1:
            self._send_first()

    def take_back(self, event: InputReturned) -> None:
        """Put a message that was not sent into the input again, and its files beside it."""
        composer, prompt = self._composer, event.prompt or Prompt(text=event.text)
        text, files = prompt.text, [Path(file.path) for file in prompt.attachments]
        for sent, its_files in self._sent:
            if sent.text == prompt.text and its_files:
                text, files = sent.without_context, its_files
        composer.files = list(dict.fromkeys([*composer.files, *files]))
        composer.give_back(as_typed(event.targets, text, composer.windows))
        composer.changed()

    def _routed(self, typed: str) -> Routed:
        windows = self._composer.windows
        if not self._composer.files:
            return parse_input(typed, windows)
        # A file may go with no words, so the prefix is read with a stand-in for them.
        targets, text = parse_input(f"{typed} ." if len(typed) < 3 else f"{typed}.", windows)
        return Routed(targets, text[:-1].rstrip())

    def _send_first(self) -> None:
        composer, (typed, note) = self._composer, self._entered[0]
        files = list(composer.files)
        try:
            targets, text = self._routed(typed)
            prompt, remarks = composer.prompt_of(text)
            if note and prompt.attachments:
                raise BridgeError(errors.UPLOAD_IN_NOTE(file=prompt.attachments[0].name))
        except BridgeError as error:
            self._refused(error.problem)
            return

        def answered(problem: Problem | None) -> None:
            if problem:
                self._refused(problem)
                return
            composer.take_off(typed, files)
            self._sent.append((prompt, files))
            joins = _("The note joins the next forward.") if note else ""
            composer.post_message(Say("warning", remarks) if remarks else Say("quiet", joins))
            self._entered.popleft()
            rests = ((t.removeprefix(typed), n) for t, n in self._entered if t.startswith(typed))
            self._entered = deque((rest, n) for rest, n in rests if not is_blank(rest))
            if self._entered:
                self._send_first()

        if note:
            self._session.send(Command(engine.Session.add_note, prompt.text, targets), answered)
        else:
            self._session.send_prompt(prompt, targets, answered)

    def _refused(self, problem: Problem) -> None:
        self._entered.clear()
        self._composer.post_message(Say.problem(problem))
