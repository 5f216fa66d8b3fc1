"""A stored conversation, to read and copy from without touching the tabs."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from dual_bridge.i18n import _
from dual_bridge.store.records import Conversation, Hit
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.screens.dialog import Dialog
from dual_bridge.tui.session import Session
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.widgets.stored import StoredPanel
from dual_bridge.tui.widgets.timeline import Timeline


class _ReadPanel(StoredPanel):
    def marks(self) -> list[str]:
        return []


class Reader(Dialog[bool]):
    """Closes with True if the person wants to resume it."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings("history", only=("resume",)),
        *bindings("main", only=("page_up", "page_down")),
        *bindings("answers", only=("timeline", "answer_start")),
    ]

    def __init__(self, conversation: Conversation, hit: Hit | None, session: Session) -> None:
        super().__init__(conversation.title, large=True)
        self._conversation, self._hit, self._keys = conversation, hit, session.keys
        sites = {window.number: window.site for window in conversation.windows}
        captions = Captions(session.keys, session.title_of, sites)
        panels = {n: _ReadPanel(n, site, captions, session.history) for n, site in sites.items()}
        self._columns = Container(*panels.values(), id="panels")
        self._timeline = Timeline(panels, self._columns, captions, session.history)
        self._panels = [*panels.values(), self._timeline]

    def body(self) -> ComposeResult:
        yield self._columns
        yield self._timeline

    def hints(self) -> list[Hint]:
        label = self._keys.label
        return [
            Hint(label("resume", short=True), _("resume"), "resume"),
            Hint(label("previous_message") + label("next_message"), _("message")),
            Hint(label("timeline", typing=False), _("timeline"), "timeline"),
            Hint(label("search"), _("search")),
            Hint(label("copy", short=True), _("copy")),
            Hint(label("copy_code", short=True), _("code")),
            Hint("Tab", _("panels")),
            Hint(label("maximise", short=True), _("maximise")),
        ]

    def on_mount(self) -> None:
        hit = self._hit
        for panel in self._panels:
            found = None
            if hit and hit.window == panel.number:
                found = f"{hit.turn_id}:{'prompt' if hit.part == 'prompt' else 'answer'}"
                panel.transcript.focus()
            panel.open_conversation(self._conversation.id, found)

    def action_resume(self) -> None:
        self.close(True)

    def action_timeline(self) -> None:
        self._timeline.toggle()

    def action_answer_start(self) -> None:
        for panel in self._panels:
            if panel.transcript.has_focus:
                panel.transcript.show_answer_start()

    def _page(self, by: int) -> None:
        for panel in self._panels:
            if panel.transcript.has_focus:
                panel.transcript.turn_page(by)

    def action_page_up(self) -> None:
        self._page(-1)

    def action_page_down(self) -> None:
        self._page(1)
