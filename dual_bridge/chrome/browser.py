"""The browser that a bridge's windows share."""

import trio

from dual_bridge.chrome.link import Link
from dual_bridge.chrome.own_tabs import OwnTabs
from dual_bridge.config.settings import Settings


class Browser:
    def __init__(self, settings: Settings) -> None:
        self.link = Link(settings.browser, settings.timeouts.connect_s)
        self.own_tabs = OwnTabs(self.link)
        self.selected: set[str] = set()  # the tabs of all this bridge's windows
        self._needed = trio.Event()

    def connect(self) -> None:
        """With only API windows, this is never called and no browser is looked for."""
        self._needed.set()

    async def run(self) -> None:
        await self._needed.wait()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.link.run)
            nursery.start_soon(self.own_tabs.run)
