"""Tabs that the bridge opens for itself, together in a window that never takes the focus.

The protocol cannot name a window for a new tab. A middle click on a link can: it opens a
background tab beside its page. So the window starts with a small page that is one such link.
"""

import contextlib
import json

import trio
from cdp import emulation, input_, runtime, target

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Connection
from dual_bridge.chrome.link import Link
from dual_bridge.chrome.tab import attached
from dual_bridge.core.model import new_id

_CLICK_S = 3
_LINK = """{
  document.title = "dual-bridge";
  const link = document.createElement("a");
  link.href = %s;
  link.textContent = "dual-bridge works in the tabs of this window.";
  link.style.cssText = "position:fixed;inset:0;padding:2em;color:gray;text-decoration:none";
  document.body.replaceChildren(link);
  new Promise(requestAnimationFrame);
}"""


class OwnTabs:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._front: str | None = None
        self._in_use: set[str] = set()
        self._opening = trio.Lock()

    async def open(self, connection: Connection) -> str:
        """A blank tab, so that it can be claimed before it looks like a site's."""
        async with self._opening:
            if self._front not in self._link.tabs:
                self._front = await connection.root.call(protocol.create_window("about:blank"))
            assert self._front
            tab_id = await self._open_beside(connection, self._front)
            tab_id = tab_id or await connection.root.call(protocol.create_window("about:blank"))
            self._in_use.add(tab_id)
            return tab_id

    async def _open_beside(self, connection: Connection, front: str) -> str | None:
        url = f"about:blank#{new_id()}"

        def opened() -> str | None:
            return next((tab.id for tab in self._link.tabs.values() if tab.url == url), None)

        with contextlib.suppress(CdpError):
            async with attached(connection, front) as session:
                session.post(emulation.set_focus_emulation_enabled(True))
                draw = runtime.evaluate(_LINK % json.dumps(url), await_promise=True)
                await session.call(draw, _CLICK_S)
                for kind in ("mousePressed", "mouseReleased"):
                    click = input_.dispatch_mouse_event(kind, 9, 9, button="middle", click_count=1)
                    await session.call(click, _CLICK_S)
                await self._link.changes.until(opened, _CLICK_S)
        return opened()

    async def close(self, tab_id: str, *, keep: bool) -> None:
        self._in_use.discard(tab_id)
        doomed = [] if keep else [tab_id]
        if self._front and not self._in_use and not self._opening.locked():
            doomed.append(self._front)
            self._front = None
        for each in doomed:
            if connection := self._link.connection:
                with contextlib.suppress(CdpError):
                    await connection.root.call(target.close_target(target.TargetID(each)), 1)
