"""Selects a window's tab, or opens one. Unasked, it never moves to one that was already there."""

import re
from urllib.parse import urlsplit

from dual_bridge.chrome import protocol
from dual_bridge.chrome.browser import Browser
from dual_bridge.chrome.claim import Claim, Holder, claim_tab, is_abandoned
from dual_bridge.chrome.connection import CdpError, Connection, Session
from dual_bridge.chrome.front import is_worker
from dual_bridge.core.errors import answer as answer_errors
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.status import TabInfo
from dual_bridge.sites.profile import Profile, origin_of
from dual_bridge.sites.registry import load_time_stream

_LOGIN_WORDS = re.compile(r"auth(?!or\b)|log[-_]?in|sign[-_]?in|account|passport|appleid|\bsso\b")


class TabSelector:
    def __init__(
        self, browser: Browser, profile: Profile, wanted: str | None, *, own_tab: bool
    ) -> None:
        self.link = browser.link
        self._own_tabs = browser.own_tabs
        self._selected = browser.selected
        self._profile = profile
        self.searches = not own_tab
        self.opening = own_tab  # a tab of its own is due, and not at the site yet
        self.own_id: str | None = None
        self._wanted = wanted
        self._claim: Claim | None = None
        self._passed_over: set[str] = set()
        self._last_url: str | None = None
        self._logging_in = False
        self.problem: Problem | None = None
        self.others: tuple[TabInfo, ...] = ()

    @property
    def tab(self) -> TabInfo | None:
        return self.link.tabs.get(self._claim.tab_id) if self._claim else None

    @property
    def on_site(self) -> TabInfo | None:
        """The tab, if it may be attached to. Away from the site it is none of our business."""
        tab = self.tab
        return tab if tab and self._profile.owns(tab.url) else None

    def look(self) -> None:
        """Bring the selection up to date with the browser's tabs."""
        if not self.link.connection:
            self.opening = not self.searches
            return
        if not self.tab:
            self.leave()
        try:
            self.problem = None if self.on_site else self._find()
            free = [tab for tab in self._matching() if tab.id not in self._selected]
            self.others = tuple(tab for tab in free if not is_worker(self.link, tab.id))
        except BridgeError as error:
            self.problem = error.problem
        if tab := self.on_site:
            self._last_url, self._logging_in, self.opening = tab.url, False, False
            self._passed_over = {other.id for other in self._matching()}

    def take(self, tab_id: str, *, own_tab: bool = False) -> None:
        if self._claim and self._claim.tab_id == tab_id:
            return
        if not own_tab and tab_id not in {tab.id for tab in self._matching()}:
            raise BridgeError(errors.TAB_CLOSED(url=self._profile.url))
        claim = claim_tab(tab_id, own_tab=own_tab)
        if isinstance(claim, Holder):
            raise BridgeError(errors.TAB_IN_USE(command=claim.command, pid=claim.pid))
        self.leave()
        self._claim = claim
        self._selected.add(tab_id)

    def leave(self) -> None:
        if self._claim:
            self._selected.discard(self._claim.tab_id)
            self._claim.release()
            self._claim = None

    async def open_own(self, connection: Connection) -> TabInfo | None:
        """The tab to attach to. If `opening` still holds, it is blank until `leave_blank`."""

        def take(tab_id: str) -> None:
            self.own_id = tab_id
            self.take(tab_id, own_tab=True)

        if not self.opening or connection.lost.is_set():
            return None
        profile = self._profile
        # A stream that the page opens as it loads can be read only if we listen before that.
        by_link = profile.opens_by_link and not load_time_stream(profile.name)
        at_site = await self._own_tabs.open(connection, profile.url if by_link else None, take)
        self.opening = not at_site and bool(self.tab)
        self.look()
        return self.on_site if at_site else self.tab

    async def leave_blank(self, session: Session, timeout: float) -> None:
        await session.call(protocol.navigate(self._profile.url), timeout)

        def left_blank() -> bool:  # a busy browser can be seconds late with the new address
            return not self.tab or self.tab.url.partition(":")[0] not in ("", "about")

        await self.link.changes.until(left_blank, timeout)
        self.opening = False

    async def close_own(self, *, keep: bool) -> None:
        if tab_id := self.own_id:
            self.own_id = None
            await self._own_tabs.close(tab_id, keep=keep)

    async def give_own(self) -> None:
        """From now on it is the person's tab."""
        self.searches = True
        if self._claim:
            self._claim.give_to_person()
        await self.close_own(keep=True)

    async def show(self, *, new: bool) -> bool:
        """Bring the tab to the front, or open a `new` one for the person, if that can be."""
        from cdp import target

        connection, tab = self.link.connection, self.tab
        try:
            if connection and new:
                await connection.root.call(target.create_target(self._profile.url))
            elif connection and tab:
                await connection.root.call(target.activate_target(target.TargetID(tab.id)))
        except CdpError:
            raise BridgeError(errors.TAB_HUNG()) from None
        return bool(connection and (new or tab))

    def _matching(self) -> list[TabInfo]:
        return [tab for tab in self.link.tabs.values() if self._profile.owns(tab.url)]

    def _find(self) -> Problem | None:
        url = self._profile.url
        missing = errors.TAB_NOT_FOUND(url=url)
        problem = errors.TAB_CLOSED(url=url) if self._last_url else missing
        if away := self.tab:
            parts = urlsplit(away.url)
            # A login runs through several hosts, of which only the first need look like one.
            self._logging_in |= bool(_LOGIN_WORDS.search(f"{parts.netloc}{parts.path}".lower()))
            if self._logging_in and origin_of(away.url):
                return answer_errors.LOGIN_REQUIRED()
            problem = errors.TAB_LEFT(url=url)
        candidates = [tab for tab in self._matching() if tab.id not in self._passed_over]
        if self._wanted in self.link.tabs:
            candidates = [tab for tab in candidates if tab.id == self._wanted]
        # Among equals the link's order holds, which is that of the person's use.
        candidates.sort(key=lambda tab: tab.url != self._last_url)
        for tab in candidates if self.searches else ():
            if tab.id in self._selected:
                problem = errors.SECOND_TAB_NEEDED(url=url)
            elif is_abandoned(tab.id):  # it holds some other program's conversation
                if problem == missing:
                    problem = errors.TAB_ABANDONED(url=url)
            elif not is_worker(self.link, tab.id):
                try:
                    self.take(tab.id)
                except BridgeError as error:
                    problem = error.problem
                else:
                    return None
        return problem
