"""The stored conversations: find, show, resume, export and delete."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList

from dual_bridge import engine
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import printable
from dual_bridge.engine import Command
from dual_bridge.i18n import _
from dual_bridge.store.export import captions
from dual_bridge.store.records import SHORT_ID, Conversation, Hit
from dual_bridge.tui.actions import bindings
from dual_bridge.tui.look import look_of
from dual_bridge.tui.screens.dialog import Ask, Confirm, Dialog, Field
from dual_bridge.tui.screens.files import save_dialog
from dual_bridge.tui.screens.picker import LIST_KEYS, Rows
from dual_bridge.tui.screens.reader import Reader
from dual_bridge.tui.session import Session
from dual_bridge.tui.signals import Say
from dual_bridge.tui.transcript.message import clock
from dual_bridge.tui.widgets.bars import Hint
from dual_bridge.tui.words import one_line

PAGE = 100
_MOST_TITLED = 10


def _id_of(item: Conversation | Hit) -> str:
    return item.conversation_id if isinstance(item, Hit) else item.id


class HistoryScreen(Dialog[None]):
    HINT_LINES = 2
    BINDINGS: ClassVar[list[BindingType]] = [*LIST_KEYS, *bindings("history")]

    def __init__(self, session: Session, deleted: Callable[[str | None], None]) -> None:
        super().__init__(_("History"), large=True)
        self._session, self._deleted = session, deleted
        self._field, self._rows = Field(placeholder=_("Search every message")), Rows()
        self._items: list[Conversation | Hit] = []
        self._more_before: Conversation | None = None

    def body(self) -> ComposeResult:
        yield self._field
        yield self._rows

    def hints(self) -> list[Hint]:
        named = {
            "resume": _("resume"),
            "resume_relay": _("resume the relay"),
            "export": _("export"),
            "star": _("star"),
            "rename": _("rename"),
            "delete": _("delete"),
            "clear": _("delete all"),
        }
        label = self._session.keys.label
        keyed = [Hint(label(id, short=True), words, id) for id, words in named.items()]
        return [Hint("Enter", _("show"), "show"), *keyed]

    def on_mount(self) -> None:
        self.attempt(self._list, "list")

    def on_input_changed(self) -> None:
        self.attempt(self._list, "list")

    async def _list(self, keep: str | None = None) -> None:
        """`keep` is the conversation that stays selected."""
        history, query = self._session.history, self._field.value
        self._more_before = None
        if query.strip():
            titled = await asyncio.to_thread(history.titled, query, _MOST_TITLED)
            hits = await asyncio.to_thread(history.search, query, PAGE)
            found = {hit.conversation_id for hit in hits}
            self._items = [*(each for each in titled if each.id not in found), *hits]
            empty = _("Nothing matches.")
        else:
            starred = await asyncio.to_thread(history.starred)
            self._items = [*starred, *await self._unstarred(None)]
            stored = self._session.config.settings.history.enabled
            empty = _("No conversation is stored yet.") if stored else _("The history is off.")
        at = next((n for n, item in enumerate(self._items) if _id_of(item) == keep), 0)
        self._rows.fill([self._row(item) for item in self._items], at)
        self.remark.say("quiet", "" if self._items else empty)

    async def _unstarred(self, before: Conversation | None) -> list[Conversation]:
        page = await asyncio.to_thread(self._session.history.conversations, PAGE, before)
        self._more_before = page[-1] if len(page) == PAGE else None
        return [each for each in page if not each.starred]

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        async def more() -> None:
            older = await self._unstarred(last)
            self._items += older
            self._rows.add_options([self._row(item) for item in older])

        if self._more_before and event.option_index > len(self._items) - PAGE // 2:
            self._more_before, last = None, self._more_before
            self.attempt(more, "list")

    def _row(self, item: Conversation | Hit) -> Text:
        look, title_of = look_of(self.app), self._session.title_of
        if isinstance(item, Hit):
            before, match, after = (
                printable(part).replace("\n", " ")
                for part in (item.before[-24:], item.match, item.after)
            )
            first = Text.assemble(before, (match, Style(bold=True, underline=True)), after)
            facts = [clock(item.time), title_of(item.site), item.conversation_id[:SHORT_ID]]
        else:
            first = Text.assemble(
                ("★ " if item.starred else "", look.warning), one_line(item.title)
            )
            facts = [
                clock(item.updated_at),
                ", ".join(title_of(window.site) for window in item.windows),
                captions.kind(item),
                captions.turn_count(item),
                _("open now") if item.id == self._session.conversation_id else item.short_id,
            ]
        return Text.assemble(first, "\n", (f"  {one_line(' · '.join(facts))}", look.quiet))

    @property
    def _item(self) -> Conversation | Hit | None:
        at = self._rows.highlighted
        return None if at is None else self._items[at]

    @property
    def _conversation_id(self) -> str | None:
        return _id_of(self._item) if self._item else None

    def action_move(self, action: str) -> None:
        self._rows.move(action)

    def on_input_submitted(self) -> None:
        self.action_show()

    def on_option_list_option_selected(self) -> None:
        self.action_show()

    def action_show(self) -> None:
        def closed(resume: bool | None) -> None:
            if resume:
                self.action_resume()

        async def show() -> None:
            conversation = await asyncio.to_thread(self._session.history.conversation, id or "")
            hit = item if isinstance(item, Hit) else None
            self.app.push_screen(Reader(conversation, hit, self._session), closed)

        item, id = self._item, self._conversation_id
        if id:
            self.attempt(show, "show")

    def action_resume(self) -> None:
        if id := self._conversation_id:
            self._session.send(Command(engine.Session.resume, id))
            self.close()
            self._name_the_missing(id)

    def action_resume_relay(self) -> None:
        if id := self._conversation_id:
            self.close()  # first, as the question of consent may follow
            self._session.send(Command(engine.Session.relay_from_answers, id))
            self._name_the_missing(id)

    def _name_the_missing(self, id: str) -> None:
        """The chats of the conversation for which this screen has no window."""
        app, session = self.app, self._session

        async def look() -> None:
            with suppress(BridgeError):  # resuming it fails too, and says why
                windows = (await asyncio.to_thread(session.history.conversation, id)).windows
                if missing := [each.site for each in windows if each.number not in session.sites]:
                    words = _("This goes on without {chats}. To have all, start with {flag}.")
                    chats = ", ".join(map(session.title_of, missing))
                    flag = f"--sites {','.join(each.site for each in windows)}"
                    app.post_message(Say("warning", words.format(chats=chats, flag=flag)))

        app.run_worker(look)  # type: ignore[arg-type]

    def action_export(self) -> None:
        from dual_bridge.store.export import format_named, render

        id = self._conversation_id

        def content(path: Path) -> str:
            transcript = self._session.history.transcript(id or "")
            return render(transcript, format_named(path.suffix), self._session.title_of)

        if id:
            words = _("End the name in .md, .json or .html.")
            self.app.push_screen(save_dialog(_("Export"), words, f"{id[:SHORT_ID]}.md", content))

    def action_star(self) -> None:
        async def toggle(id: str) -> None:
            history = self._session.history
            await asyncio.to_thread(lambda: history.star(id, not history.conversation(id).starred))
            await self._list(id)

        if id := self._conversation_id:
            self.attempt(lambda: toggle(id))

    def action_rename(self) -> None:
        history, id = self._session.history, self._conversation_id or ""

        async def take(title: str) -> None:
            await asyncio.to_thread(history.rename, id, title)
            await self._list(id)

        async def ask() -> None:
            conversation = await asyncio.to_thread(history.conversation, id)
            self.app.push_screen(Ask(_("Rename"), "", Field(conversation.title), take))

        if id:
            self.attempt(ask, "show")

    def action_delete(self) -> None:
        async def ask(id: str) -> None:
            doomed = await asyncio.to_thread(self._session.history.conversation, id)
            self._erase(doomed.id, _("Delete this conversation?"), f"{one_line(doomed.title)}\n\n")

        if id := self._conversation_id:
            self.attempt(lambda: ask(id), "show")

    def action_clear(self) -> None:
        self._erase(None, _("Delete all conversations?"))

    def _erase(self, id: str | None, question: str, which: str = "") -> None:
        history = self._session.history

        async def erase() -> None:
            self.remark.say("quiet", _("Deleting…"))
            await asyncio.to_thread(lambda: history.delete(id) if id else history.clear())
            self._deleted(id)
            await self._list()

        def decided(agreed: bool | None) -> None:
            if agreed:
                self.attempt(erase)

        words = _("The text is removed from this computer for good. The sites keep their copies.")
        self.app.push_screen(Confirm(question, which + words), decided)
