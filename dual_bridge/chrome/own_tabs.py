"""Tabs that the bridge opens for itself, together in a window that never takes the focus.

The protocol cannot name a window for a new tab, but a Ctrl+click on a link opens one beside its
page. A real click, or any user gesture, makes Chrome activate the window, and without one only the
browser's own pages may open a tab. So the window starts with such a page, where a script clicks.
"""

import contextlib
import json

import trio
from cdp import page, runtime, target

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Connection
from dual_bridge.chrome.link import Link
from dual_bridge.chrome.tab import attached
from dual_bridge.core.model import new_id
from dual_bridge.i18n import _

_FRONT_PAGE = "chrome://version"
_OPENING_S = 10
_LAST_S = 2
_CLICK = """(async () => {
  if (document.readyState === "loading") {
    await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  }
  document.title = "dual-bridge";
  document.body.replaceChildren(%s);
  const link = Object.assign(document.createElement("a"), { href: %s, rel: "noreferrer" });
  link.dispatchEvent(new MouseEvent("click", { ctrlKey: true, metaKey: true }));
})()"""


class OwnTabs:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._front: str | None = None
        self._in_use: set[str] = set()
        self._opening = trio.Lock()
        self._can_click = True
        self._due: str | None = None  # the address of the tab that was last asked for

    async def open(self, connection: Connection) -> str:
        """A blank tab, so that it can be claimed before it looks like a site's."""
        async with self._opening:
            tab_id = None
            try:
                tab_id = await self._open_beside(connection) if self._can_click else None
                tab_id = tab_id or await self._new_window(connection)
            finally:
                if not tab_id:
                    await self._give_up()
            self._in_use.add(tab_id)
            return tab_id

    async def _give_up(self) -> None:
        """After Ctrl+C in the middle of an opening, nothing of it is left behind."""
        with trio.move_on_after(_LAST_S, shield=True):
            await self._link.changes.until(lambda: not self._due or self._arrived(), _LAST_S / 2)
            await self._close([self._arrived()])
            await self._close([self._spare_front()])

    def _arrived(self) -> str | None:
        return next((tab.id for tab in self._link.tabs.values() if tab.url == self._due), None)

    async def _new_window(self, connection: Connection) -> str:
        create = protocol.create_window("about:blank")
        with trio.CancelScope(shield=True):  # a window whose id we miss could never be closed
            return await connection.root.call(create, _OPENING_S)
        raise AssertionError("nothing cancels that scope")

    async def _open_beside(self, connection: Connection) -> str | None:
        self._due = None
        if not self._front or self._front not in self._link.tabs:
            self._front = await self._new_window(connection)
        with contextlib.suppress(CdpError):
            async with attached(connection, self._front) as session:
                front = self._link.tabs.get(self._front)
                if not (front and front.url.rstrip("/").endswith("://version")):
                    await session.call(page.navigate(_FRONT_PAGE), _OPENING_S)
                self._due = f"about:blank#{new_id()}"
                words = _("dual-bridge works in the tabs of this window.")
                click = _CLICK % (json.dumps(words), json.dumps(self._due))
                await session.call(runtime.evaluate(click, await_promise=True), _OPENING_S)
                # Where a policy forbids that page, each tab gets a window to itself.
                self._can_click = await self._link.changes.until(self._arrived, _OPENING_S)
            if tab_id := self._arrived():
                await self._let_load(connection, tab_id)
        return self._arrived()

    async def _let_load(self, connection: Connection, tab_id: str) -> None:
        """A blank page that lands after the site was asked for would look like leaving the site."""
        async with attached(connection, tab_id) as session:
            loaded = 'location.hash && document.readyState === "complete"'
            with trio.move_on_after(_OPENING_S):
                while (await session.call(runtime.evaluate(loaded)))[0].value is not True:  # noqa: ASYNC110
                    await trio.sleep(0.01)

    async def close(self, tab_id: str, *, keep: bool) -> None:
        self._in_use.discard(tab_id)
        front = None if self._opening.locked() else self._spare_front()
        await self._close([None if keep else tab_id, front])

    def _spare_front(self) -> str | None:
        if self._in_use:
            return None
        front, self._front = self._front, None
        return front

    async def _close(self, tab_ids: list[str | None]) -> None:
        for each in filter(None, tab_ids):
            if connection := self._link.connection:
                with contextlib.suppress(CdpError):
                    await connection.root.call(target.close_target(target.TargetID(each)), 1)
