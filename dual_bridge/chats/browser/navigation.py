"""Taking a tab to a conversation, or reloading it, when told to."""

import contextlib
import math
from collections.abc import Callable

import trio
from cdp import page

from dual_bridge.chats.browser.visit import Visit
from dual_bridge.chrome.composer import put_draft, read_draft
from dual_bridge.chrome.connection import CdpError, CdpTimeout
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState, ChatStatus

_DRAFT_S = 1
_STREAM_DUE_S = 0.5
_MESSAGES_DUE_S = 10


async def load(
    visit: Visit, url: str | None, status: Callable[[], ChatStatus], *, insist: bool
) -> None:
    """Load `url`, or with None the same page again. The person's draft comes along.

    A page that does not hand its draft over is left only if we `insist`.
    """
    draft = await _draft_in(visit)
    host, tab, moves = visit.host, visit.tab, visit.moves
    if draft is None and not insist:
        raise BridgeError(errors.TAB_DIALOG() if tab.dialog else errors.TAB_HUNG())

    def arrived() -> bool:
        moved = visit.moves != moves or tab.session.closed
        return moved and status().state not in (ChatState.LOADING, ChatState.UNKNOWN)

    host.navigating = url is not None
    try:
        tab.session.post(page.navigate(url) if url else page.reload())
        if not await host.changes.until(arrived, host.settings.timeouts.connect_s):
            raise BridgeError(status().problem or errors.DID_NOT_LOAD())
        if problem := status().problem:
            raise BridgeError(problem)
        if url and host.profile.lasting_url(url):
            await _see_conversation(visit, url)
    finally:
        host.navigating = False
        if draft:
            restored = False
            with contextlib.suppress(CdpError), trio.move_on_after(_DRAFT_S, shield=True):
                restored = await put_draft(tab, draft)
            if not restored:
                host.strand(draft)


async def _draft_in(visit: Visit) -> str | None:
    """None if the page does not answer."""
    tab = visit.tab
    with trio.move_on_after(_DRAFT_S if tab.dialog or visit.trouble else math.inf):
        try:
            return "" if tab.crashed else await read_draft(tab)
        except CdpError as error:
            return None if isinstance(error, CdpTimeout) else ""
    return None


async def hear_stream(visit: Visit, over: Callable[[], bool]) -> None:
    """Reload a new tab of our own if its one stream may have opened before we listened.

    Never while it loads: that can hang or crash Chrome's renderer.
    """
    host, tab, tap, moves = visit.host, visit.tab, visit.turns.tap, visit.moves
    patience = host.settings.timeouts.connect_s

    def moot() -> bool:
        return over() or tab.crashed or visit.moves != moves or not tap or tap.busy

    def loaded() -> bool:
        return bool(visit.page and visit.page.loaded)

    await host.changes.until(lambda: moot() or visit.trouble or loaded(), patience)
    if loaded() and not await host.changes.until(moot, _STREAM_DUE_S):
        tab.session.post(page.reload())
        await host.changes.until(moot, patience)


async def _see_conversation(visit: Visit, url: str) -> None:
    """A site shows its composer first, and only then finds that the conversation is gone."""
    host = visit.host
    wanted = host.profile.lasting_url(url)
    can_tell = bool(host.profile.prompt or host.profile.answer)

    def there() -> bool:
        shown = visit.loaded_exchanges or (visit.page and visit.page.has_messages) or not can_tell
        return host.place.url == wanted and bool(shown)

    due_s = min(_MESSAGES_DUE_S, host.settings.timeouts.connect_s)
    with visit.tab.painting():
        await host.changes.until(lambda: there() or host.place.url != wanted, due_s)
    if not there():
        raise BridgeError(errors.CONVERSATION_GONE(url=url))
