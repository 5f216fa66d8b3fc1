"""A chat backed by one browser tab."""

import contextlib
import logging
import math
import os
from dataclasses import replace

import trio

from dual_bridge.chats.browser import navigation, options, sending, stopping
from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.fallbacks import Fallbacks
from dual_bridge.chats.browser.images import images_of
from dual_bridge.chats.browser.login import Login
from dual_bridge.chats.browser.place import Place
from dual_bridge.chats.browser.selector import TabSelector
from dual_bridge.chats.browser.status import FirstLoad, status_of
from dual_bridge.chats.browser.transcript import read_again
from dual_bridge.chats.chat import (
    ChatUpdate,
    Commit,
    ConversationRef,
    Images,
    Placement,
    StatusChanged,
    until_loaded,
)
from dual_bridge.chats.slots import slot
from dual_bridge.chrome import protocol
from dual_bridge.chrome.browser import Browser
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.connection import CdpError, Connection
from dual_bridge.chrome.tab import Tab, attached
from dual_bridge.config.config import Config
from dual_bridge.core.choices import Choices
from dual_bridge.core.errors import browser as browser_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.notes.generated import IMAGE_NOT_SHOWN
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState, ChatStatus, TabInfo
from dual_bridge.core.turn import Exchange, Outcome, Turn
from dual_bridge.sites.profile import Profile
from dual_bridge.sites.registry import load_time_stream

_LOOK_AGAIN_S = 1  # another bridge's letting go of a tab raises no event
_STOP_S = 2
LOADS_AT_ONCE = max(2, os.cpu_count() or 2)  # more would only slow each other past their deadlines
_log = logging.getLogger("bridge")


class BrowserChat:
    def __init__(
        self, profile: Profile, config: Config, browser: Browser, placement: Placement
    ) -> None:
        self._browser = browser
        self._link = browser.link
        self._placement = placement
        self._selector = TabSelector(
            browser.link,
            profile,
            browser.selected,
            searches=not placement.own_tab,
            wanted=placement.tab_id,
        )
        self._outbox, self.updates = trio.open_memory_channel[ChatUpdate](math.inf)
        self._changes = Changes()
        self._profile = profile
        self._settings = config.settings
        self._place = Place(profile)
        self._login = Login(guests=profile.guests)
        self._fallbacks = Fallbacks(profile, config.paths.fallbacks_dir)
        self._options = options.TabOptions(self._new_chat)
        self._stranded_drafts: list[str] = []
        self._attached: AttachedTab | None = None
        self._own_tab: str | None = None
        self._opening = placement.own_tab
        self._first_load: FirstLoad = "over"
        self.status = ChatStatus(title=profile.title, capture=profile.capture)

    def reconfigure(self, config: Config) -> None:
        self._settings = config.settings
        if self._attached:
            self._attached.settings = config.settings

    def keep_tab(self, keep: bool) -> None:
        """Whether a tab of its own stays open at the end."""
        self._placement = replace(self._placement, keep=keep)

    async def give_tab(self) -> None:
        self._placement, self._selector.searches = Placement(tab_id=self._own_tab), True
        await self._close_own_tab(keep=True)

    async def run(self) -> None:
        self._browser.connect()
        if not self._placement.own_tab:
            await self._link.sort_tabs()
        self._link.listeners.add(self._browser_changed)
        try:
            self._browser_changed()
            while True:
                connection, tab = self._link.connection, self._selector.on_site
                try:
                    if connection and tab:
                        await self._attach(connection, tab)
                    elif connection and self._opening:
                        await self._open_own_tab(connection)
                    else:
                        await self._changes.wait(_LOOK_AGAIN_S)
                except* (CdpError, BridgeError) as group:
                    _log.warning("lost hold of the tab: %r", group.exceptions[0])
                    await trio.sleep(_LOOK_AGAIN_S)
                self._browser_changed()
        finally:
            self._link.listeners.discard(self._browser_changed)
            with trio.CancelScope(shield=True):
                await self._close_own_tab(keep=self._placement.keep)
            self._selector.leave()

    async def _attach(self, connection: Connection, info: TabInfo, *, blank: bool = False) -> None:
        def over() -> bool:
            selected = self._selector.on_site
            return session.closed or not selected or selected.id != info.id

        profile = self._profile
        async with attached(connection, info.id) as session, trio.open_nursery() as nursery:
            tab = Tab(session, self._link.tabs.get(info.id, info), profile)
            self._attached = current = AttachedTab(
                tab,
                nursery,
                settings=self._settings,
                place=self._place,
                login=self._login,
                fallbacks=self._fallbacks,
                stranded_drafts=self._stranded_drafts,
                changes=self._changes,
                emit=self._emit,
                refresh=self._refresh,
            )
            try:
                if blank:
                    patience = self._settings.timeouts.connect_s
                    await self._browser.own_tabs.leave_blank(
                        session, info.id, profile.url, patience
                    )
                    self._opening = False
                self._refresh()
                while not over():
                    await self._changes.until(lambda: over() or (tab.crashed and self._own_tab))
                    if not over():  # unasked, only a tab of our own is reloaded
                        session.post(protocol.reload())
                        await self._changes.until(lambda: over() or not tab.crashed)
            finally:
                if connection.lost.is_set():
                    cause = browser_errors.BROWSER_LOST()
                else:
                    cause = self._selector.problem or errors.TAB_CLOSED(url=profile.url)
                self._attached = None
                current.end(cause)
                nursery.cancel_scope.cancel()

    async def _open_own_tab(self, connection: Connection) -> None:
        profile, patience = self._profile, self._settings.timeouts.connect_s

        def take(tab_id: str) -> None:
            self._own_tab = tab_id
            self._selector.take(tab_id, own_tab=True)

        await self._close_own_tab(keep=False)
        # A stream that the page opens as it loads can be read only if we listen before that.
        blank = bool(load_time_stream(profile.name))
        async with trio.open_nursery() as nursery:
            await nursery.start(self._hold_loading_slot)
            if self._opening and not connection.lost.is_set():
                await self._browser.own_tabs.open(connection, profile, take, patience, blank=blank)
                self._opening = blank and bool(self._selector.tab)
                self._browser_changed()
                if tab := self._selector.tab if blank else self._selector.on_site:
                    await self._attach(connection, tab, blank=blank)
            nursery.cancel_scope.cancel()

    async def _hold_loading_slot(self, task_status: trio.TaskStatus[None]) -> None:
        """Starts when an own tab may open, and ends when that has loaded."""

        def enter(stage: FirstLoad) -> None:
            self._first_load = stage
            self._refresh()

        timeouts, name = self._settings.timeouts, f"load in {self._link.address}"
        waits = None if self._placement.at_once else lambda _limit: enter("queued")
        try:  # the wait has an end, since a suspended bridge keeps its slot
            async with slot(name, LOADS_AT_ONCE, waits, timeouts.generation_s):
                enter("under way")
                task_status.started()
                await self._changes.until(lambda: not self.status.passing, timeouts.connect_s)
        finally:
            enter("over")

    async def _close_own_tab(self, *, keep: bool) -> None:
        if tab_id := self._own_tab:
            self._own_tab = None
            await self._browser.own_tabs.close(tab_id, keep=keep)

    def _browser_changed(self) -> None:
        if not self._link.connection:
            self._opening = self._placement.own_tab
        self._selector.look()
        self._opening &= not self._selector.on_site
        self._refresh()

    def _emit(self, update: ChatUpdate) -> None:
        with contextlib.suppress(trio.BrokenResourceError):
            self._outbox.send_nowait(update)

    def _refresh(self) -> None:
        status = status_of(
            self._profile,
            self._link,
            self._selector,
            self._attached,
            url=self._place.url,
            stranded_drafts=self._stranded_drafts,
            opening=self._opening,
            first_load=self._first_load,
        )
        if status != self.status:
            self.status = status
            self._emit(StatusChanged(status))
        self._changes.announce()

    async def _wait_attached(self) -> AttachedTab:
        await until_loaded(lambda: self.status, self._changes, self._settings.timeouts.connect_s)
        if not self._attached:
            raise BridgeError(self.status.problem or errors.DID_NOT_LOAD())
        return self._attached

    async def send(self, turn: Turn, commit: Commit) -> Outcome:
        try:
            attached = await self._wait_free()
        except BridgeError as error:
            return sending.failed(error.problem)
        return await self._options.send(attached, turn, commit)

    async def choices(self) -> Choices:
        return await self._options.choices(await self._wait_free())

    async def _wait_free(self) -> AttachedTab:
        attached = await self._wait_attached()

        def free() -> bool:
            idle = not attached.turns.live and self.status.state is ChatState.READY
            return idle or bool(self.status.problem) or attached is not self._attached

        if not await self._changes.until(free, self._settings.timeouts.generation_s):
            raise BridgeError(errors.STILL_ANSWERING())
        if self.status.problem or attached is not self._attached:
            raise BridgeError(self.status.problem or errors.TAB_TOO_SLOW())
        return attached

    async def stop(self) -> bool:
        attached = self._attached
        return bool(
            attached and await stopping.stop(attached, 0 if self.status.problem else _STOP_S)
        )

    async def open(self, conversation: ConversationRef | None) -> None:
        profile = self._profile
        if self._placement.own_tab and not self._selector.on_site:
            self._opening = True
            self._place = Place(profile)  # the new tab's start page is no switch of chats
            self._refresh()
        place = self._place
        url = conversation.url if conversation else None
        if url and not profile.lasting_url(url):
            raise BridgeError(errors.CONVERSATION_GONE(url=url))
        attached = await self._wait_attached()
        # A conversation whose history was refused has its URL, but nothing to go on from.
        loaded = place.has_turns or (attached.page and attached.page.has_messages)
        there = place.url == url and loaded if url else place.is_new_chat
        if there and attached.page and not self.status.problem:
            return
        if url:
            await self._load(attached, url)
        else:
            await self._new_chat(attached, place.is_temporary)

    async def _load(self, attached: AttachedTab, url: str) -> None:
        await navigation.load(attached, url, lambda: self.status, insist=self._placement.own_tab)

    async def _new_chat(self, attached: AttachedTab, temporary: bool) -> None:
        place = attached.place
        address = place.new_chat_url(temporary=temporary)
        switched = temporary and self._profile.temporary_switch
        if not (switched and place.is_new_chat) or self.status.problem:
            await self._load(attached, address)
            place.check_arrival(address)
        if switched:
            await options.switch_to_temporary(attached)

    async def use_tab(self, tab_id: str) -> None:
        self._selector.take(tab_id)
        self._login.allow_guest()
        self._browser_changed()

    async def show(self) -> None:
        """Bring the tab to the front. If the person has none of this site, open one."""
        from cdp import target

        connection, tab = self._link.connection, self._selector.tab
        missing = self.status.state is ChatState.TAB_NOT_FOUND and self._selector.searches
        if not connection or not (tab or missing):
            raise BridgeError(self.status.problem or errors.DID_NOT_LOAD())
        try:
            if tab and not missing:
                await connection.root.call(target.activate_target(target.TargetID(tab.id)))
            else:
                await connection.root.call(target.create_target(self._profile.url))
        except CdpError:
            raise BridgeError(errors.TAB_HUNG()) from None

    async def reload(self) -> None:
        attached = self._attached or await self._wait_attached()
        await navigation.load(attached, None, lambda: self.status, insist=True)
        if attached.page and not attached.page.has_size:  # a discarded tab stays 0×0 until shown
            await self.show()

    async def images(self, turn: Turn, patience: float) -> Images:
        if not self._attached or (turn.url and turn.url != self._place.url):
            return Images(notes=(IMAGE_NOT_SHOWN(),))
        return await images_of(self._attached, turn, patience)

    async def reread(self, turn: Turn, earlier: tuple[Exchange, ...]) -> Outcome:
        attached = await self._wait_attached()
        if turn.url and turn.url != self._place.url:
            raise BridgeError(errors.NOT_IN_TAB())
        latest = not attached.last or attached.last.id == turn.id
        try:
            loaded = attached.loaded_exchanges or ()
            return await read_again(turn, attached.tab, loaded, earlier, latest=latest)
        except CdpError:
            raise BridgeError(self.status.problem or errors.TAB_HUNG()) from None
