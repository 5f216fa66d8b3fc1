"""Taking a tab to a conversation, or reloading it, when told to."""

import contextlib
from urllib.parse import urldefrag

import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chrome import protocol
from dual_bridge.chrome.composer import put_draft, read_draft
from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.options import switch
from dual_bridge.chrome.refusals import watching_refusals
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.errors.options import NOT_TEMPORARY
from dual_bridge.core.phrase import BridgeError
from dual_bridge.sites.addresses import same_conversation

_DRAFT_S = 1
_MESSAGES_DUE_S = 10
_REPORTED_S = 2  # for the page to report that it has changed


async def go_to(attached: AttachedTab, url: str | None) -> None:
    """To a conversation, or with None to a new one in the same mode, unless the tab is there."""
    place, page = attached.shared.place, attached.tab.page
    # A conversation whose history was refused has its URL, but nothing to go on from.
    loaded = place.has_turns or (page and page.has_messages)
    there = place.url == url and loaded if url else place.is_new_chat
    if there and page and not attached.shared.status.problem:
        return
    if url:
        await load(attached, url)
    else:
        await new_chat(attached, temporary=place.is_temporary)


async def new_chat(attached: AttachedTab, *, temporary: bool) -> None:
    shared, place = attached.shared, attached.shared.place
    address = place.new_chat_url(temporary=temporary)
    by_switch = temporary and shared.profile.temporary_switch
    if not (by_switch and place.is_new_chat) or shared.status.problem:
        await load(attached, address)
        place.check_arrival(address)
    if by_switch:
        with attached.tab.painting():
            await switch(attached.tab, "temporary", True)
            if not await shared.changes.until(lambda: place.is_temporary, _REPORTED_S):
                raise BridgeError(NOT_TEMPORARY(title=shared.profile.title))


async def load(attached: AttachedTab, url: str | None) -> None:
    """Load `url`, or with None the same page again. The person's draft comes along."""
    tab, shared = attached.tab, attached.shared
    draft = await read_draft(tab)
    if draft is None and url and not shared.placement.own_tab:  # leaving could lose a draft
        raise BridgeError(errors.TAB_DIALOG() if tab.dialog else errors.TAB_HUNG())
    attached.navigating = url is not None
    try:
        with watching_refusals(tab) as refusals:
            # Going to the same URL with a fragment would only scroll.
            reloads = url == tab.url and "#" in tab.url
            await _navigate(attached, None if reloads else url)
            if reloads and url != tab.url:  # the site named the old chat just before the reload
                await _navigate(attached, url)
            if url and tab.profile.lasting_url(url) and not await _shows(attached, url):
                problem = shared.status.problem or refusals.problem(url)
                raise BridgeError(problem or errors.CONVERSATION_GONE(url=url))
    finally:
        attached.navigating = False
        if draft:
            restored = False
            with contextlib.suppress(CdpError), trio.move_on_after(_DRAFT_S, shield=True):
                restored = await put_draft(tab, draft)
            if not restored:
                shared.strand(draft)


async def _navigate(attached: AttachedTab, url: str | None) -> None:
    """Wait for a new document, since the old one may yet move by itself."""
    tab, shared = attached.tab, attached.shared
    documents, moves = attached.documents, attached.moves
    only_fragment = url and "#" in url and urldefrag(url).url == urldefrag(tab.url).url

    def arrived() -> bool:
        left = attached.moves != moves if only_fragment else attached.documents != documents
        return (left or tab.session.closed) and not shared.status.passing

    tab.session.post(protocol.navigate(url) if url else protocol.reload())
    in_time = await shared.changes.until(arrived, shared.settings.timeouts.connect_s)
    if shared.status.problem or not in_time:
        raise BridgeError(shared.status.problem or errors.DID_NOT_LOAD())


async def _shows(attached: AttachedTab, url: str) -> bool:
    """A site shows its composer first, and only then finds that the conversation is gone."""
    tab, shared = attached.tab, attached.shared
    can_tell = bool(tab.profile.prompt or tab.profile.answer)

    def there() -> bool:
        return same_conversation(shared.place.url, url)

    def drawn() -> bool:
        has_messages = tab.page and tab.page.has_messages
        return bool(attached.turns.loaded_exchanges or has_messages or not can_tell)

    def settled() -> bool:
        return drawn() or not there() or bool(tab.page and tab.page.dialog)

    due_s = min(_MESSAGES_DUE_S, shared.settings.timeouts.connect_s)
    with tab.painting():
        await shared.changes.until(settled, due_s)
    return there() and drawn()
