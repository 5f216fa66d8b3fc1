"""Step mode: a forward that waits to be sent, edited or skipped."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dual_bridge import engine
from dual_bridge.core.events import HeldForward
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.widgets.editing import MessageArea


class Forward(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+d", "skip", priority=True)]

    def __init__(self, held: HeldForward, session: Session) -> None:
        site = session.title_of(session.sites[held.target])
        title = _("Forward to {number} {site}: edit it if you like")
        super().__init__(title.format(number=held.target, site=site), large=True)
        self._held, self._session = held, session
        self._area = MessageArea(session.keys, self.action_send, held.text)
        self._unedited = self._area.text  # the area makes all line ends alike
        self._resolving = False

    def body(self) -> ComposeResult:
        yield self._area

    def hints(self) -> list[Hint]:
        keys = self._session.keys
        return [
            Hint(keys.label("send", short=True), _("send"), "send"),
            Hint("^D", _("skip"), "skip"),
            Hint(keys.label("newline", short=True), _("line")),
            Hint(keys.label("stop", short=True), _("stop"), "app.stop"),
        ]

    def action_send(self) -> None:
        text = None if self._area.text == self._unedited else self._area.text
        self._resolve(Command(engine.Session.resolve_forward, self._held.id, text=text))

    def action_skip(self) -> None:
        self._resolve(Command(engine.Session.resolve_forward, self._held.id, skip=True))

    def _resolve(self, command: Command) -> None:
        async def resolve() -> None:
            try:
                await self._session.ask(command)
            finally:
                self._resolving = False
            self.close()

        if not self._resolving:
            self._resolving = True
            self.attempt(resolve)

    def stopped(self) -> None:
        if self._area.text == self._unedited:  # an edit stays, to be copied
            self.close()
