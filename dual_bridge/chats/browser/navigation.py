"""Taking a tab to a conversation, or reloading it, when told to."""

import contextlib
import math
from collections.abc import Callable

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chrome import protocol
from dual_bridge.chrome.composer import put_draft, read_draft
from dual_bridge.chrome.connection import CdpError, CdpTimeout
from dual_bridge.chrome.refusals import watching_refusals
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState, ChatStatus
from dual_bridge.sites.addresses import same_conversation

_DRAFT_S = 1
_MESSAGES_DUE_S = 10


async def load(
    attached: AttachedTab, url: str | None, status: Callable[[], ChatStatus], *, insist: bool
) -> None:
    """Load `url`, or with None the same page again. The person's draft comes along.

    A page that does not hand its draft over is left only if we `insist`.
    """
    draft = await _draft_in(attached)
    tab, moves = attached.tab, attached.moves
    if draft is None and not insist:
        raise BridgeError(errors.TAB_DIALOG() if tab.dialog else errors.TAB_HUNG())

    def arrived() -> bool:
        moved = attached.moves != moves or tab.session.closed
        return moved and status().state not in (ChatState.LOADING, ChatState.UNKNOWN)

    attached.navigating = url is not None
    try:
        with watching_refusals(tab) as refusals:
            # Going to the same URL with a fragment would only scroll.
            tab.session.post(
                protocol.navigate(url) if url and url != tab.url else protocol.reload()
            )
            if not await attached.changes.until(arrived, attached.settings.timeouts.connect_s):
                raise BridgeError(status().problem or errors.DID_NOT_LOAD())
            if problem := status().problem:
                raise BridgeError(problem)
            if url and attached.profile.lasting_url(url) and not await _shows(attached, url):
                problem = status().problem or refusals.problem(url)
                raise BridgeError(problem or errors.CONVERSATION_GONE(url=url))
    finally:
        attached.navigating = False
        if draft:
            restored = False
            with contextlib.suppress(CdpError), trio.move_on_after(_DRAFT_S, shield=True):
                restored = await put_draft(tab, draft)
            if not restored:
                attached.strand(draft)


async def _draft_in(attached: AttachedTab) -> str | None:
    """None if the page does not answer."""
    tab = attached.tab
    with trio.move_on_after(_DRAFT_S if tab.dialog or attached.trouble else math.inf):
        try:
            return "" if tab.crashed else await read_draft(tab)
        except CdpError as error:
            return None if isinstance(error, CdpTimeout) else ""
    return None


async def _shows(attached: AttachedTab, url: str) -> bool:
    """A site shows its composer first, and only then finds that the conversation is gone."""
    can_tell = bool(attached.profile.prompt or attached.profile.answer)

    def there() -> bool:
        return same_conversation(attached.place.url, url)

    def drawn() -> bool:
        has_messages = attached.page and attached.page.has_messages
        return bool(attached.loaded_exchanges or has_messages or not can_tell)

    def settled() -> bool:
        return drawn() or not there() or bool(attached.page and attached.page.dialog)

    due_s = min(_MESSAGES_DUE_S, attached.settings.timeouts.connect_s)
    with attached.tab.painting():
        await attached.changes.until(settled, due_s)
    return there() and drawn()
