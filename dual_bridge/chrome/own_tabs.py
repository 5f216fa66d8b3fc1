"""Tabs that the bridge opens for itself, together in a window that never takes the focus.

Those that are asked for together open together. Where its profile allows, a tab opens straight at
its site: a blank page first costs Chrome one more process.
"""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.claim import is_abandoned
from dual_bridge.chrome.connection import CdpError, Connection
from dual_bridge.chrome.front import FRONT_PAGE, first_page, is_front, open_beside
from dual_bridge.chrome.link import Link
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError
from dual_bridge.sites.addresses import conversation_key

_LAST_S = 2
_CLOSE_TRIES = 3
_CLOSE_AGAIN_S = 0.6


@dataclass(eq=False)
class _Order:
    connection: Connection
    url: str
    take: Callable[[str], None]
    tab_id: str | None = None
    withdrawn: bool = False


class OwnTabs:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._front: str | None = None
        self._in_use: set[str] = set()
        self._orders: list[_Order] = []
        self._changes = Changes()
        self._can_click = True

    async def open(
        self, connection: Connection, url: str | None, take: Callable[[str], None]
    ) -> bool:
        """`take` gets the tab before another bridge can. From then on the caller must close it.

        False if the tab is blank, as it is without `url`, or where no link can be clicked.
        """
        order = _Order(connection, url or f"about:blank#{new_id()}", take)
        if self._can_click:
            self._orders.append(order)
            self._changes.announce()
            try:
                await self._changes.until(lambda: order not in self._orders)
            except trio.Cancelled:
                # After Ctrl+C in the middle of an opening, nothing of it is left behind.
                order.withdrawn = True
                with trio.CancelScope(shield=True):
                    await self._changes.until(lambda: order not in self._orders, _LAST_S)
                raise
        if order.tab_id and url:
            return True
        tab_id = order.tab_id or await self._open_alone(order)
        # A blank page that lands after the site was asked for would look like leaving the site.
        await first_page(self._link, tab_id)
        return False

    async def close(self, tab_id: str, *, keep: bool) -> None:
        self._in_use.discard(tab_id)
        front = None if self._orders else self._spare_front()
        await self._close([None if keep else tab_id, front])

    async def close_abandoned(self, urls: Collection[str]) -> None:
        """Close the tabs that a killed bridge left in these conversations, and their front page."""
        if not (connection := self._link.connection):
            return
        tabs, keys = list(self._link.tabs.values()), set(map(conversation_key, urls))
        there = (tab for tab in tabs if conversation_key(tab.url) in keys)
        left = [tab.id for tab in there if is_abandoned(tab.id)]
        with contextlib.suppress(CdpError):
            windows = {await connection.root.call(protocol.window_of(each)) for each in left}
            for front in filter(is_front, tabs):
                if await connection.root.call(protocol.window_of(front.id)) in windows:
                    left.append(front.id)
        await self._close(left)

    async def run(self) -> None:
        while True:
            await self._changes.until(lambda: self._orders)
            connection = self._orders[0].connection
            with contextlib.suppress(CdpError):
                if not is_front(self._link.tabs.get(self._front or "")):  # the person's now
                    self._front = await connection.root.call(protocol.create_window(FRONT_PAGE))
            orders = [order for order in self._orders if order.connection is connection]
            with contextlib.suppress(CdpError, BridgeError):
                await self._open_together(connection, [o for o in orders if not o.withdrawn])
            unfilled = [order for order in orders if order in self._orders]
            front = self._spare_front() if unfilled == self._orders else None
            await self._close([*(order.tab_id for order in unfilled), front])
            self._orders = [order for order in self._orders if order not in unfilled]
            self._changes.announce()

    async def _open_together(self, connection: Connection, orders: list[_Order]) -> None:
        def opened(place: int, tab_id: str) -> None:
            order = orders[place]
            order.tab_id = tab_id
            if not order.withdrawn:
                self._orders.remove(order)
                self._changes.announce()
                self._hand_over(order, tab_id)

        if orders and (front := self._front):
            urls = [order.url for order in orders]
            came = await open_beside(self._link, connection, front, urls, opened)
            self._can_click = came or connection.lost.is_set()

    async def _open_alone(self, order: _Order) -> str:
        """In a window to itself, and blank until it is claimed."""
        with trio.CancelScope(shield=True):  # a window whose id we miss could never be closed
            tab_id = await order.connection.root.call(protocol.create_window("about:blank"))
            self._hand_over(order, tab_id)
        return tab_id

    def _hand_over(self, order: _Order, tab_id: str) -> None:
        self._in_use.add(tab_id)
        order.take(tab_id)

    def _spare_front(self) -> str | None:
        if self._in_use:
            return None
        front, self._front = self._front, None
        return front if is_front(self._link.tabs.get(front or "")) else None

    async def _close(self, tab_ids: Collection[str | None]) -> None:
        async with trio.open_nursery() as nursery:
            for each in filter(None, tab_ids):
                nursery.start_soon(self._close_one, each)

    async def _close_one(self, tab_id: str) -> None:
        """Chrome confirms, and then forgets, a close that comes just as a new page commits."""
        link = self._link
        for _ in range(_CLOSE_TRIES):
            with contextlib.suppress(CdpError):  # a busy browser confirms late
                if connection := link.connection:
                    await connection.root.call(protocol.close_tab(tab_id), 1)
            if await link.changes.until(lambda: tab_id not in link.tabs, _CLOSE_AGAIN_S):
                return
