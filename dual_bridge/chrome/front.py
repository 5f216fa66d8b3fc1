"""The first page of the bridge's own window, from which its other tabs are opened.

The protocol cannot name a window for a new tab, but a Ctrl+click on a link opens one beside its
page. A real click, or any user gesture, makes Chrome activate the window, and without one only the
browser's own pages may open a tab. So the window starts with such a page, where a script clicks.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial

from dual_bridge.chrome import protocol
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.claim import Claim, claim_tab, holder_of
from dual_bridge.chrome.connection import COMMAND_S, CdpError, Connection
from dual_bridge.chrome.link import Link
from dual_bridge.chrome.tab import attached
from dual_bridge.core.status import TabInfo
from dual_bridge.i18n import _
from dual_bridge.sites.profile import origin_of

FRONT_PAGE = "chrome://version"
_CLICK = """(async (words, addresses) => {
  if (location.host !== "version") return false;
  if (document.readyState === "loading") {
    await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  }
  document.title = "dual-bridge";
  document.body.replaceChildren(words);
  for (const href of addresses) {
    const link = Object.assign(document.createElement("a"), { href, rel: "noreferrer" });
    link.dispatchEvent(new MouseEvent("click", { ctrlKey: true, metaKey: true }));
  }
  return true;
})(...%s)"""


def is_front(tab: TabInfo | None) -> bool:
    """Edge and Brave put their own name in place of `chrome`."""
    return bool(tab and tab.url.rstrip("/").endswith("://version") and not origin_of(tab.url))


def is_worker(link: Link, tab_id: str) -> bool:
    """Whether a bridge opened this tab for itself, or may have and is about to claim it."""
    # In this order, because the notice on a front page goes only after the claim is made.
    for front in filter(is_front, link.tabs.values()):
        holder = holder_of(front.id)
        if holder and holder.opening_beside and tab_id not in holder.opening_beside:
            return True
    holder = holder_of(tab_id)
    return bool(holder and holder.own_tab)


async def open_beside(
    link: Link,
    connection: Connection,
    front_id: str,
    urls: Sequence[str],
    opened: Callable[[int, str], None],
) -> bool:
    """Open a tab at each address, and say whether all came.

    `opened` gets each one's place in `urls` and its id, while other bridges are kept from it.
    """
    due = dict(enumerate(map(_sign, urls)))
    arrivals = Changes()

    def look() -> None:
        for tab in link.tabs.values():
            if tab.id not in seen and (sign := _sign(tab.url)) in due.values():
                seen.add(tab.id)
                connection.root.post(protocol.window_of(tab.id), partial(placed, tab.id, sign))
        arrivals.announce()

    def placed(tab_id: str, sign: str, its_window: int | CdpError) -> None:
        """The person may open the same site at the same moment, but in a window of theirs."""
        place = next((place for place in due if due[place] == sign), None)
        if its_window == window and place is not None:
            del due[place]
            opened(place, tab_id)
            arrivals.announce()

    window = await connection.root.call(protocol.window_of(front_id))
    await first_page(link, front_id)
    seen = set(link.tabs)
    notice = claim_tab(front_id, own_tab=True, opening_beside=tuple(seen))
    link.listeners.add(look)
    try:
        if await _click(connection, front_id, urls):
            await arrivals.until(lambda: not due or connection.lost.is_set(), COMMAND_S)
        return not due
    finally:
        due.clear()
        link.listeners.discard(look)
        if isinstance(notice, Claim):
            notice.release()


async def first_page(link: Link, tab_id: str) -> None:
    """Wait until a new tab's page has come. It has no title before."""
    await link.changes.until(lambda: not (tab := link.tabs.get(tab_id)) or tab.title, COMMAND_S)


def _sign(url: str) -> str:
    """What a new tab is known by. Chrome may spell the rest of a site's address otherwise."""
    return origin_of(url) or url


async def _click(connection: Connection, front_id: str, urls: Sequence[str]) -> bool:
    """False where a policy forbids the front page."""
    arguments = json.dumps([_("dual-bridge works in the tabs of this window."), urls])
    async with attached(connection, front_id) as session:
        return await session.call(protocol.evaluate(_CLICK % arguments)) is True
