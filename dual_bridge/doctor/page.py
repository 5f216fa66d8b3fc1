"""The doctor's own look at a window's tab, beside the chat that holds it."""

import contextlib
from collections.abc import AsyncIterator
from typing import Literal

from dual_bridge.chrome.connection import CdpClosed
from dual_bridge.chrome.link import Link
from dual_bridge.chrome.page import PageText, ask
from dual_bridge.chrome.tab import Tab, attached
from dual_bridge.core.model import Frozen
from dual_bridge.core.status import TabInfo
from dual_bridge.sites.profile import Profile

FoundBy = Literal["profile", "guess", "none"]


class Hit(Frozen):
    key: str
    selector: PageText
    present: int
    shown: int


class Outline(Frozen):
    tag: PageText
    attributes: tuple[tuple[PageText, PageText], ...]


class Survey(Frozen):
    composer: FoundBy
    send: FoundBy
    stop: FoundBy
    busy: bool
    has_draft: bool
    bad_selectors: tuple[PageText, ...]
    hits: tuple[Hit, ...]
    editors: tuple[Outline, ...]
    buttons: tuple[Outline, ...]
    answer: tuple[Outline, ...]


class Sighting(Frozen):
    stop: FoundBy


async def survey(tab: Tab) -> Survey:
    return await ask(tab.script, Survey, "survey")


@contextlib.asynccontextmanager
async def looking_at(link: Link, info: TabInfo, profile: Profile) -> AsyncIterator[Tab]:
    """A session of its own, so that what it sees does not rest on what the chat believes."""
    if not link.connection:
        raise CdpClosed
    async with attached(link.connection, info.id) as session:
        tab = Tab(session, info, profile)
        with tab.painting():
            yield tab
