"""A tab that the bridge is attached to, until it closes, leaves the site or is released."""

from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

import trio

from dual_bridge.chats.browser.follow import follow_turns
from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.browser.shared import Shared
from dual_bridge.chats.browser.transcript import existing_exchanges
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chats.chat import Switched, Transcript
from dual_bridge.chrome.loaded_images import LoadedImages
from dual_bridge.chrome.page import Notice
from dual_bridge.chrome.tab import Tab
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem

Args = TypeVarTuple("Args")


class AttachedTab:
    """Tells the turns, the place and the login of what happens in the page."""

    def __init__(self, tab: Tab, shared: Shared, nursery: trio.Nursery) -> None:
        self.tab = tab
        self.shared = shared
        self.turns = Turns(tab, shared)
        self.images = LoadedImages(tab)
        self.navigating = False  # on the bridge's own order
        self.documents = 0
        self.moves = 0  # new documents and other conversations
        self._nursery = nursery
        self._reading_transcript = trio.CancelScope()
        tab.on_change = self._tab_changed
        tab.on_navigated = self._navigated
        tab.on_notice = self._noticed
        nursery.start_soon(tab.watch_page)
        nursery.start_soon(follow_turns, self.turns)
        if tab.profile.generated_image:
            nursery.start_soon(self.images.listen)
        self._moved(new_document=True, announce=True)

    @property
    def ended(self) -> bool:
        return self._nursery.cancel_scope.cancel_called

    def in_background(self, work: Callable[[*Args], Awaitable[None]], *args: *Args) -> None:
        if not self.ended:
            self._nursery.start_soon(work, *args)

    def end(self, cause: Problem) -> None:
        self._nursery.cancel_scope.cancel()
        self.turns.give_up(cause)
        self.shared.login.page_left()
        self.tab.script.post("stopWatching")

    def _noticed(self, notice: Notice) -> None:
        shared, live = self.shared, self.turns.live
        if notice.state:
            shared.place.page_seen(notice.state, in_turn=live is not None)
            shared.login.page_seen(notice.state, trio.current_time())
            self.turns.page_seen(notice.state)
        elif notice.kind == "steered":
            shared.place.steered(trio.current_time())
        elif notice.kind == "stopped" and live:
            live.note_stop()
        elif notice.kind == "typed" and not (live and live.key):
            self.turns.open(LiveTurn("tab", notice.prompt, marked=True))
        shared.refresh()

    def _tab_changed(self) -> None:
        if self.tab.crashed:
            self.turns.give_up(errors.TAB_CRASHED())
        self.shared.refresh()

    def _navigated(self, new_document: bool) -> None:
        if new_document:
            self.documents += 1
            self.moves += 1
            self.shared.login.page_left()
            self.turns.document_replaced()
        self._moved(new_document=new_document, announce=new_document and self.navigating)
        self.shared.refresh()

    def _moved(self, *, new_document: bool, announce: bool) -> None:
        place, live, now = self.shared.place, self.turns.live, trio.current_time()
        if live and live.origin != "joined":
            place.turn_seen(now)
        switched = place.moved(self.tab.url, now, new_document=new_document)
        if switched:
            self.moves += 1
            self.turns.conversation_left()
            if not self.navigating:
                self.shared.emit(Switched(place.url))
        if switched or announce:
            self._reading_transcript.cancel()
            self._reading_transcript = trio.CancelScope()
            self.in_background(self._emit_transcript, self._reading_transcript)

    async def _emit_transcript(self, scope: trio.CancelScope) -> None:
        with scope:
            exchanges = await existing_exchanges(self.turns)
            self.shared.emit(Transcript(self.shared.place.url, exchanges))
