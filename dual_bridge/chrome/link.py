"""The link to the browser: connects, reconnects, and knows which tabs there are."""

import contextlib
import logging
import math
import warnings
from collections.abc import Callable

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.address import Address
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.connection import CdpError, Connection, Json, open_connection
from dual_bridge.chrome.locate import locate
from dual_bridge.config.settings import BrowserSettings
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.notes import browser as notes
from dual_bridge.core.phrase import BridgeError, BridgeWarning, Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.status import TabInfo

_RETRY_S = 0.5
_log = logging.getLogger("bridge")


class Link:
    """With neither a connection nor a problem, the first attempt is still under way."""

    def __init__(self, settings: BrowserSettings, connect_s: float) -> None:
        self.address = Address.parse(settings.cdp)  # later, where the browser was found
        self._settings = settings
        self._connect_s = connect_s
        self.connection: Connection | None = None
        self.problem: Problem | None = None
        self.tabs: dict[str, TabInfo] = {}
        self.changes = Changes()
        self.listeners: set[Callable[[], None]] = set()

    @property
    def awaits_approval(self) -> bool:
        return self.problem == errors.NOT_YET_ALLOWED()

    def ask_again(self) -> None:
        """After a refusal only this, at the person's word, leads to a new attempt."""
        if self.problem == errors.NOT_ALLOWED():
            self.problem = None
            self._announce()

    async def run(self) -> None:
        while True:
            try:
                await self._stay_connected()
                self.problem = errors.BROWSER_LOST()
                _log.info("lost the browser at %s", self.address)
            except BridgeError as error:
                self.problem = self.problem or error.problem
            except Exception as error:  # whatever listens there can break the socket in any way
                _log.debug("cannot connect to %s: %s", self.address, type(error).__name__)
                if self.awaits_approval:
                    self.problem = errors.NOT_ALLOWED()
                self.problem = self.problem or errors.NO_BROWSER(address=str(self.address))
            self.connection = None
            self.tabs = {}
            self._announce()
            if self.problem == errors.NOT_ALLOWED():
                await self.changes.until(lambda: not self.problem)
            else:
                await trio.sleep(_RETRY_S)

    async def _stay_connected(self) -> None:
        found = await trio.to_thread.run_sync(
            locate, self._settings, self._connect_s, abandon_on_cancel=True
        )
        self.address, timeout = found.address, self._connect_s
        if found.needs_approval:
            # The dialog outlives a connection that gives up, and the next would add another.
            self.problem, timeout = errors.NOT_YET_ALLOWED(), math.inf
            self._announce()
            warnings.warn(BridgeWarning(notes.PRESS_ALLOW()), stacklevel=1)
        async with open_connection(self.address, found.path, timeout) as connection:
            root = connection.root
            root.on("Target.targetCreated", self._tab_seen)
            root.on("Target.targetInfoChanged", self._tab_seen)
            root.on("Target.targetDestroyed", self._tab_gone)
            root.on("Target.detachedFromTarget", self._detached)
            # The tabs that exist are announced before this returns.
            await root.call(protocol.discover_tabs(), self._connect_s)
            await self._sort_tabs(connection)
            self.connection, self.problem = connection, None
            _log.info("connected to the browser at %s", self.address)
            self._announce()
            await connection.lost.wait()

    async def sort_tabs(self) -> None:
        """Put `tabs` in the order of their use, the latest first."""
        if self.connection:
            await self._sort_tabs(self.connection)

    async def _sort_tabs(self, connection: Connection) -> None:
        recent = await trio.to_thread.run_sync(self.address.recent_tabs, abandon_on_cancel=True)
        if not recent:  # the everyday profile serves no HTTP, and tells only what is in front
            with contextlib.suppress(CdpError):
                in_front = await connection.root.call(protocol.active_tab_urls())
                recent = [tab.id for tab in self.tabs.values() if tab.url in in_front]
        self.tabs = {id_: self.tabs[id_] for id_ in (*recent, *self.tabs) if id_ in self.tabs}

    def _tab_seen(self, event: Json) -> None:
        info = event["targetInfo"]
        if info["type"] == "page" and not info.get("subtype"):  # a subtype is a prerender
            known = self.tabs.get(info["targetId"])
            # A new tab has no address for a moment, just as its first page lands.
            url = well_formed(info["url"]) or (known.url if known else "")
            tab = TabInfo(id=info["targetId"], title=well_formed(info["title"]), url=url)
            if known != tab:
                self.tabs[tab.id] = tab
                self._announce()

    def _tab_gone(self, event: Json) -> None:
        if self.tabs.pop(event["targetId"], None):
            self._announce()

    def _detached(self, event: Json) -> None:
        if self.connection and (session := self.connection.sessions.get(event["sessionId"])):
            session.close()
            self._announce()

    def _announce(self) -> None:
        for listener in list(self.listeners):
            listener()
        self.changes.announce()
