"""A tab that the bridge is attached to, until it closes, leaves the site or is released."""

import contextlib
import json
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

import trio
from pydantic import ValidationError

from dual_bridge.chats.browser.fallbacks import Fallbacks
from dual_bridge.chats.browser.follow import follow
from dual_bridge.chats.browser.live import LiveTurn
from dual_bridge.chats.browser.login import Login
from dual_bridge.chats.browser.place import Place
from dual_bridge.chats.browser.transcript import exchanges_of, shown_in
from dual_bridge.chats.browser.turns import Turns
from dual_bridge.chats.chat import (
    Amended,
    ChatUpdate,
    Previews,
    Switched,
    TabTurnEnded,
    Transcript,
    TypedInTab,
)
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.connection import CdpError, CdpTimeout
from dual_bridge.chrome.loaded_images import LoadedImages
from dual_bridge.chrome.page import Notice, PageState, Shown, ask
from dual_bridge.chrome.script import DidNotLoad
from dual_bridge.chrome.tab import Tab
from dual_bridge.config.settings import Settings
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.core.turn import Answer, Exchange, Outcome
from dual_bridge.sites.decoder import Began, HistorySeen
from dual_bridge.sites.registry import new_decoder

Args = TypeVarTuple("Args")

_HEARTBEAT_S = 10
_UNWELL_RETRY_S = 0.5
_DRAWN_S = 0.4  # a conversation that stays the same for this long is taken as drawn
_HISTORY_S = 15
_invalid = logging.getLogger("bridge.invalid")


class AttachedTab:
    """The bridge's state in a tab. `place`, `login` and `stranded_drafts` outlive it."""

    def __init__(
        self,
        tab: Tab,
        nursery: trio.Nursery,
        *,
        settings: Settings,
        place: Place,
        login: Login,
        fallbacks: Fallbacks,
        stranded_drafts: list[str],
        changes: Changes,
        emit: Callable[[ChatUpdate], None],
        refresh: Callable[[], None],
    ) -> None:
        self.tab = tab
        self.profile = profile = tab.profile
        self.settings = settings
        self.place = place
        self.login = login
        self.changes = changes
        self.refresh = refresh
        self.navigating = False  # on the bridge's own order
        self._stranded_drafts = stranded_drafts
        self._emit = emit
        self._nursery = nursery
        decoder = new_decoder(profile.name) if profile.capture == "network" else None
        self.turns = Turns(tab, decoder, self, fallbacks)
        self.images = LoadedImages(tab.session)
        self._listening = contextlib.ExitStack()
        if profile.generated_image:
            self._listening.enter_context(tab.watching_network(self.images.observe))
        self.page: PageState | None = None
        self.trouble: Problem | None = None
        self.document_at = trio.current_time()
        self.moves = 0  # new documents and other conversations
        self.ended = False
        self.last: LiveTurn | None = None
        self.lingering = False  # the page still shows Stop for the last turn
        self._history: HistorySeen | None = None
        self._page_due = Changes()
        self._reading_transcript = trio.CancelScope()
        tab.on_change = self._tab_changed
        tab.on_navigated = self._navigated
        tab.on_notice = self._noticed
        nursery.start_soon(self._watch_page)
        self._moved(new_document=True, announce=True)

    @property
    def loaded_exchanges(self) -> tuple[Exchange, ...] | None:
        """The open conversation as the site sent it, unless a turn has begun since."""
        history, url = self._history, self.place.url
        return history.exchanges if history and url and history.conversation in url else None

    def in_background(self, work: Callable[[*Args], Awaitable[None]], *args: *Args) -> None:
        if not self._nursery.cancel_scope.cancel_called:
            self._nursery.start_soon(work, *args)

    def strand(self, draft: str) -> None:
        """Show a draft that could not be put back, until the person next sends in the tab."""
        if draft not in self._stranded_drafts:
            self._stranded_drafts.append(draft)
            self.refresh()

    def end(self, cause: Problem) -> None:
        self.ended = True
        self._listening.close()
        self.turns.give_up(cause)
        self.login.page_left()
        self.tab.script.post("stopWatching")

    async def _watch_page(self) -> None:
        """The page reports its own changes; this renews that, and notices a hung tab."""
        while True:
            moves, told = self.moves, self.page
            try:
                state = await ask(self.tab.script, PageState, "watch")
                if self.page is not told:
                    continue  # a report came meanwhile, and may be the newer of the two
                self._page_seen(state)
            except CdpTimeout:
                self.trouble = errors.TAB_HUNG()
                self.tab.wake()
            except DidNotLoad:
                self.trouble = errors.DID_NOT_LOAD()
            except CdpError:
                self.page = None
            self.refresh()
            if moves == self.moves:
                # A human check may start over whenever a script runs in its page.
                well = (
                    self.page and (self.page.composer or self.page.challenge) and not self.trouble
                )
                await self._page_due.wait(_HEARTBEAT_S if well else _UNWELL_RETRY_S)

    def _page_seen(self, state: PageState) -> None:
        self.page, self.trouble = state, None
        self.place.page_seen(state, in_turn=self.turns.live is not None)
        self.login.page_seen(state, trio.current_time())
        self.lingering &= state.busy
        if state.busy and not self.turns.live and not self.lingering:
            self.turns.open(LiveTurn("joined"))

    def _noticed(self, payload: str) -> None:
        try:
            notice = Notice.model_validate(json.loads(payload))
        except (ValidationError, ValueError):
            _invalid.warning("dropped a notice from the page")
            return
        live = self.turns.live
        if notice.state:
            self._page_seen(notice.state)
        elif notice.kind == "steered":
            self.place.steered(trio.current_time())
        elif notice.kind == "stopped" and live:
            live.note_stop()
        elif notice.kind == "typed" and not (live and live.key):
            self.turns.open(LiveTurn("tab", notice.prompt, marked=True))
        self.refresh()

    def _tab_changed(self) -> None:
        if self.tab.crashed:
            self.page = None
            self.turns.give_up(errors.TAB_CRASHED())
        self._page_due.announce()
        self.refresh()

    def _navigated(self, new_document: bool) -> None:
        if new_document:
            self.page, self.trouble, self.lingering = None, None, False
            self.document_at = trio.current_time()
            self.moves += 1
            self.login.page_left()
            self.turns.document_replaced()
            self._page_due.announce()
        self._moved(new_document=new_document, announce=new_document and self.navigating)
        self.refresh()

    def _moved(self, *, new_document: bool, announce: bool) -> None:
        live, now = self.turns.live, trio.current_time()
        if live and live.origin != "joined":
            self.place.turn_seen(now)
        switched = self.place.moved(self.tab.url, now, new_document=new_document)
        if switched:
            self.moves += 1
            self.turns.conversation_left()
            if not self.navigating:
                self._emit(Switched(self.place.url))
        if switched or announce:
            self._reading_transcript.cancel()
            self._reading_transcript = trio.CancelScope()
            self.in_background(self._emit_transcript, self._reading_transcript)

    async def _emit_transcript(self, scope: trio.CancelScope) -> None:
        with scope:
            exchanges = await self._existing_exchanges()
            self._emit(Transcript(self.place.url, exchanges))

    async def _existing_exchanges(self) -> tuple[Exchange, ...]:
        await self.changes.until(lambda: self.page and self.page.composer)
        earlier, shown, url = self.last, Shown(exchanges=()), self.place.url
        with trio.move_on_after(_HISTORY_S):
            while not await self.changes.until(lambda: self.loaded_exchanges, _DRAWN_S):
                live = self.turns.live
                if self.last is not earlier or (live and live.origin != "joined"):
                    break  # the page now holds turns that the panel has already
                with contextlib.suppress(CdpError):
                    before, shown = shown, await shown_in(self.tab)
                    if shown == before and (shown.exchanges or not url):
                        break
                    if live:
                        shown = Shown(exchanges=shown.exchanges[:-1])
                        break
        return self.loaded_exchanges or await exchanges_of(shown)

    def turn_opened(self, live: LiveTurn) -> None:
        previews = Previews(live.id)

        def show(answer: Answer) -> None:
            self._emit(previews.next(answer))
            self.refresh()

        self.in_background(
            follow, live, self.turns, self.tab, self.settings, show, self.is_challenged
        )

    def is_challenged(self) -> bool:
        return bool(self.page and self.page.challenge)

    def turn_requested(self, live: LiveTurn, began: Began) -> None:
        login, live.sent_files = self.login, began.files
        if began.guest and login.was_member:
            live.notes.append(notes.SENT_AS_GUEST())
        login.turn_began(guest=began.guest)

    def turn_accepted(self, live: LiveTurn) -> None:
        self._history = None
        self.place.turn_seen(trio.current_time())
        if live.origin == "tab":
            self._stranded_drafts.clear()
        if live.origin != "bridge":
            self._emit(TypedInTab(live.id, live.prompt, joined=live.origin == "joined"))
        self.refresh()

    def turn_closed(self, live: LiveTurn) -> None:
        outcome = live.outcome
        assert outcome
        # The page's last report can be older than the turn, so a Stop may be yet to be told.
        self.lingering = True
        self._page_due.announce()
        if live.accepted:
            self.last = live
            if self.place.has_turns:
                self.place.turn_seen(trio.current_time())
            if outcome.error and outcome.error.code == "LOGIN_REQUIRED":
                self.login.turn_refused()
            if live.origin != "bridge":
                self._emit(TabTurnEnded(live.id, outcome))
        self.refresh()

    def turn_amended(self, live: LiveTurn, outcome: Outcome) -> None:
        self._emit(Amended(live.id, outcome))

    def history_seen(self, history: HistorySeen) -> None:
        self._history = history
        self.changes.announce()
