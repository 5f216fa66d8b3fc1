"""A chat backed by one browser tab."""

import logging
import os
from dataclasses import replace

import trio

from dual_bridge.chats.browser import navigation, stopping
from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.browser.images import images_of
from dual_bridge.chats.browser.options import TabOptions
from dual_bridge.chats.browser.place import Place
from dual_bridge.chats.browser.sending import failed
from dual_bridge.chats.browser.shared import Shared
from dual_bridge.chats.browser.status import FirstLoad, status_of
from dual_bridge.chats.browser.transcript import read_again
from dual_bridge.chats.chat import Commit, ConversationRef, Images, Placement, until_loaded
from dual_bridge.chats.slots import slot
from dual_bridge.chrome import protocol
from dual_bridge.chrome.browser import Browser
from dual_bridge.chrome.connection import CdpError, Connection
from dual_bridge.chrome.options import read_choices
from dual_bridge.chrome.selector import TabSelector
from dual_bridge.chrome.tab import Tab, attached
from dual_bridge.config.config import Config
from dual_bridge.core.choices import Choices
from dual_bridge.core.errors import browser as browser_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState, ChatStatus, TabInfo
from dual_bridge.core.turn import Exchange, Outcome, Turn
from dual_bridge.sites.profile import Profile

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
        self._selector = TabSelector(browser, profile, placement.tab_id, own_tab=placement.own_tab)
        self._shared = Shared(profile, config, placement, self._find_status)
        self._options = TabOptions()
        self._attached: AttachedTab | None = None
        self._first_load: FirstLoad = "over"
        self.updates = self._shared.updates

    @property
    def status(self) -> ChatStatus:
        return self._shared.status

    def _find_status(self) -> ChatStatus:
        turns = self._attached.turns if self._attached else None
        return status_of(self._shared, self._selector, turns, self._first_load)

    def reconfigure(self, config: Config) -> None:
        self._shared.settings = config.settings

    def keep_tab(self, keep: bool) -> None:
        self._shared.placement = replace(self._shared.placement, keep=keep)

    async def give_tab(self) -> None:
        self._shared.placement = Placement()
        await self._selector.give_own()

    async def run(self) -> None:
        selector = self._selector
        self._browser.connect()
        if selector.searches:
            await self._link.sort_tabs()
        self._link.listeners.add(self._browser_changed)
        try:
            while True:
                self._browser_changed()
                connection, tab = self._link.connection, selector.on_site
                try:
                    if connection and tab:
                        await self._attach(connection, tab)
                    elif connection and selector.opening:
                        await self._attach_to_own_tab(connection)
                    else:
                        await self._shared.changes.wait(_LOOK_AGAIN_S)
                except* (CdpError, BridgeError) as group:
                    _log.warning("lost hold of the tab: %r", group.exceptions[0])
                    await trio.sleep(_LOOK_AGAIN_S)
        finally:
            self._link.listeners.discard(self._browser_changed)
            with trio.CancelScope(shield=True):
                await selector.close_own(keep=self._shared.placement.keep)
            selector.leave()

    def _browser_changed(self) -> None:
        self._selector.look()
        self._shared.refresh()

    async def _attach(self, connection: Connection, info: TabInfo) -> None:
        shared, selector, blank = self._shared, self._selector, self._selector.opening

        def over() -> bool:
            selected = selector.on_site
            return session.closed or not selected or selected.id != info.id

        async with attached(connection, info.id) as session, trio.open_nursery() as nursery:
            tab = Tab(session, self._link.tabs.get(info.id, info), shared.profile)
            self._attached = current = AttachedTab(tab, shared, nursery)
            try:
                if blank:
                    await selector.leave_blank(session, shared.settings.timeouts.connect_s)
                shared.refresh()
                while not over():
                    await shared.changes.until(lambda: over() or (tab.crashed and selector.own_id))
                    if not over():  # unasked, only a tab of our own is reloaded
                        session.post(protocol.reload())
                        await shared.changes.until(lambda: over() or not tab.crashed)
            finally:
                if connection.lost.is_set():
                    cause = browser_errors.BROWSER_LOST()
                else:
                    cause = selector.problem or errors.TAB_CLOSED(url=shared.profile.url)
                self._attached = None
                current.end(cause)

    async def _attach_to_own_tab(self, connection: Connection) -> None:
        await self._selector.close_own(keep=False)
        async with trio.open_nursery() as nursery:
            await nursery.start(self._hold_loading_slot)
            if tab := await self._selector.open_own(connection):
                await self._attach(connection, tab)
            nursery.cancel_scope.cancel()

    async def _hold_loading_slot(self, task_status: trio.TaskStatus[None]) -> None:
        """Starts when an own tab may open, and ends when that has loaded."""
        shared = self._shared

        def enter(stage: FirstLoad) -> None:
            self._first_load = stage
            shared.refresh()

        timeouts, name = shared.settings.timeouts, f"load in {self._link.address}"
        waits = None if shared.placement.at_once else lambda _limit: enter("queued")
        try:  # the wait has an end, since a suspended bridge keeps its slot
            async with slot(name, LOADS_AT_ONCE, waits, timeouts.generation_s):
                enter("under way")
                task_status.started()
                await shared.changes.until(lambda: not self.status.passing, timeouts.connect_s)
        finally:
            enter("over")

    async def _wait_attached(self) -> AttachedTab:
        shared = self._shared
        await until_loaded(lambda: self.status, shared.changes, shared.settings.timeouts.connect_s)
        if not self._attached:
            raise BridgeError(self.status.problem or errors.DID_NOT_LOAD())
        return self._attached

    async def _wait_free(self) -> AttachedTab:
        attached = await self._wait_attached()

        def free() -> bool:
            idle = not attached.turns.live and self.status.state is ChatState.READY
            return idle or bool(self.status.problem) or attached.ended

        if not await self._shared.changes.until(free, self._shared.settings.timeouts.generation_s):
            raise BridgeError(errors.STILL_ANSWERING())
        if self.status.problem or attached.ended:
            raise BridgeError(self.status.problem or errors.TAB_TOO_SLOW())
        return attached

    async def send(self, turn: Turn, commit: Commit) -> Outcome:
        try:
            attached = await self._wait_free()
        except BridgeError as error:
            return failed(error.problem)
        return await self._options.send(attached, turn, commit)

    async def choices(self) -> Choices:
        return await read_choices((await self._wait_free()).tab)

    async def stop(self) -> bool:
        attached = self._attached
        return bool(
            attached and await stopping.stop(attached, 0 if self.status.problem else _STOP_S)
        )

    async def open(self, conversation: ConversationRef | None) -> None:
        shared = self._shared
        if shared.placement.own_tab and not self._selector.on_site:
            self._selector.opening = True
            shared.place = Place(shared.profile)  # the new tab's start page is no switch of chats
            shared.refresh()
        url = conversation.url if conversation else None
        if url and not shared.profile.lasting_url(url):
            raise BridgeError(errors.CONVERSATION_GONE(url=url))
        go = navigation.load if conversation and conversation.stale else navigation.go_to
        await go(await self._wait_attached(), url)

    async def use_tab(self, tab_id: str) -> None:
        self._selector.take(tab_id)
        self._shared.login.allow_guest()
        self._browser_changed()

    async def show(self) -> None:
        missing = self.status.state is ChatState.TAB_NOT_FOUND and self._selector.searches
        if not await self._selector.show(new=missing):
            raise BridgeError(self.status.problem or errors.DID_NOT_LOAD())

    async def reload(self) -> None:
        attached = self._attached or await self._wait_attached()
        await navigation.load(attached, None)
        if (page := attached.tab.page) and not page.has_size:  # a discarded tab is 0×0 until shown
            await self.show()

    async def images(self, turn: Turn, patience: float) -> Images:
        return await images_of(self._attached, turn, patience)

    async def reread(self, turn: Turn, earlier: tuple[Exchange, ...]) -> Outcome:
        return await read_again((await self._wait_attached()).turns, turn, earlier)
