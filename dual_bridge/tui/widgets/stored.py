"""A panel that pages a conversation out of the history, and whose messages can be copied."""

import asyncio

from dual_bridge.core.errors import terminal as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.i18n import _, ngettext
from dual_bridge.store.history import History
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.captions import Captions
from dual_bridge.tui.signals import Copy, Say
from dual_bridge.tui.transcript.message import Content
from dual_bridge.tui.widgets.panel import Panel
from dual_bridge.tui.words import one_line

PAGE = 30
_PAGE_WHILE_SEEKING = 500


class StoredPanel(Panel):
    BINDINGS = bindings("message", "perform('{}')")

    def __init__(self, number: int, site: str, captions: Captions, history: History) -> None:
        super().__init__(number, site, captions)
        self._history = history
        self._conversation_id = ""
        self._paging = False
        self._given: Content | None = None

    def open_conversation(self, conversation_id: str, at: str | None = None) -> None:
        """Show its end, or the message with the key `at`."""
        self.clear()
        self._conversation_id = conversation_id
        self._page(at)

    def on_transcript_near_top(self) -> None:
        if self.turns.more_stored and not self._paging:
            self._page()

    def _page(self, seek: str | None = None) -> None:
        async def load() -> None:
            try:
                more = await self._load(PAGE)
                while seek and not self.transcript.select_key(seek) and more:
                    more = await self._load(_PAGE_WHILE_SEEKING)
                self._paging = False
            except BridgeError as error:
                self.post_message(Say.problem(error.problem))

        self._paging = True
        self.run_worker(load, group="page", exclusive=True)  # type: ignore[arg-type]

    async def _load(self, count: int) -> bool:
        """Add older turns; False once there are no more."""
        before = self.turns.oldest
        turns = await asyncio.to_thread(
            self._history.page,
            self._conversation_id,
            self.number or None,
            before=before,
            limit=count,
        )
        if before is None:
            self.captions.best |= await asyncio.to_thread(self._history.best, self._conversation_id)
        if before != self.turns.oldest:  # the panel let turns go meanwhile: it would leave a hole
            return True
        self.turns.show_older(turns, more=len(turns) == count)
        if before is None and self.model is None:
            for turn in turns:
                self.note_answerer(turn)
        return len(turns) == count

    def action_perform(self, action: str) -> None:
        self.perform(action)

    def perform(self, action: str) -> None:
        """Not every kind of panel has every action."""
        if method := getattr(self, f"action_{action}", None):
            method()

    def perform_on(self, content: Content, action: str) -> None:
        """As if this message were selected here."""
        self._given = content
        try:
            self.perform(action)
        finally:
            self._given = None

    @property
    def chosen(self) -> Content | None:
        if self._given:
            return self._given
        message = self.transcript.current
        if message is None:
            self.post_message(Say("quiet", _("This panel has no message yet.")))
        return message.content if message else None

    def action_copy(self) -> None:
        if content := self.chosen:
            self.post_message(Copy(content.text))

    def action_copy_code(self) -> None:
        from dual_bridge.core.markdown import code_blocks
        from dual_bridge.tui.screens.picker import Choice, Picker

        if not (content := self.chosen):
            return
        blocks = code_blocks(content.text)

        def copy(number: str | None) -> None:
            if number is not None:
                self.post_message(Copy(blocks[int(number)][1]))

        if not blocks:
            self.post_message(Say("quiet", _("That message has no code block.")))
        elif len(blocks) == 1:
            copy("0")
        else:
            choices = []
            for number, (language, code) in enumerate(blocks):
                count = len(code.splitlines())
                size = ngettext("{count} line", "{count} lines", count).format(count=count)
                choices.append(Choice(str(number), one_line(code, 60), f"{language} {size}"))
            self.app.push_screen(Picker(_("Copy a code block"), choices), copy)

    def action_save(self) -> None:
        from dual_bridge.tui.screens.files import save_dialog

        if not (content := self.chosen):
            return
        if content.live:
            self.post_message(Say("warning", _("That answer is still being written.")))
            return
        name = f"{content.turn.site}.md" if content.turn else "message.md"
        text = content.text.removesuffix("\n") + "\n"
        self.app.push_screen(save_dialog(_("Save the message"), "", name, lambda _path: text))

    def action_search(self) -> None:
        from dual_bridge.tui.screens.find import Find

        async def find(text: str) -> None:
            if text.strip() and not (self.transcript.search(text) or await self._find_older()):
                raise BridgeError(errors.NO_MATCH())

        def closed(found: bool | None) -> None:
            if not found:
                self.transcript.search("")

        self.screen.set_focus(self.transcript)
        self.app.push_screen(Find(self.keys, self.transcript.search, find), closed)

    async def _find_older(self) -> bool:
        """The next match in the turns that are not loaded yet."""
        while self.turns.more_stored and self.transcript.sought:
            await self._load(_PAGE_WHILE_SEEKING)
            if self.transcript.next_match(-1):
                return True
        return False

    def action_search_older(self) -> None:
        async def go_on() -> None:
            try:
                if not await self._find_older():
                    self.post_message(Say("quiet", _("There is no older match.")))
            except BridgeError as error:
                self.post_message(Say.problem(error.problem))

        if not self.transcript.sought:
            self.action_search()
        elif not self.transcript.next_match(-1):
            self.run_worker(go_on, group="search", exclusive=True)  # type: ignore[arg-type]

    def action_search_newer(self) -> None:
        if not self.transcript.sought:
            self.action_search()
        elif not self.transcript.next_match(1):
            self.post_message(Say("quiet", _("There is no newer match.")))

    def action_maximise(self) -> None:
        self.maximise(not self.has_class("-maximised"))
        self.transcript.focus()

    def maximise(self, maximised: bool) -> None:
        assert self.parent
        for panel in self.parent.query_children(Panel):
            panel.set_class(maximised and panel is self, "-maximised")
            panel.display = panel is self or not maximised
