"""What the parts of one browser chat share. It outlives each attachment to a tab."""

import contextlib
import math
from collections.abc import Callable

import trio

from dual_bridge.chats.browser.login import Login
from dual_bridge.chats.browser.place import Place
from dual_bridge.chats.chat import ChatUpdate, Placement, StatusChanged
from dual_bridge.chrome.changes import Changes
from dual_bridge.config.config import Config
from dual_bridge.core.status import ChatStatus
from dual_bridge.sites.profile import Profile


class Shared:
    def __init__(
        self,
        profile: Profile,
        config: Config,
        placement: Placement,
        find_status: Callable[[], ChatStatus],
    ) -> None:
        self.profile = profile
        self.settings = config.settings
        self.placement = placement
        self.place = Place(profile)
        self.login = Login(guests=profile.guests)
        self.fallbacks_file = config.paths.fallbacks_dir / profile.name
        self.stranded_drafts: list[str] = []
        self.status = ChatStatus(title=profile.title, capture=profile.capture)
        self.changes = Changes()
        self._find_status = find_status
        self._outbox, self.updates = trio.open_memory_channel[ChatUpdate](math.inf)

    def emit(self, update: ChatUpdate) -> None:
        with contextlib.suppress(trio.BrokenResourceError):
            self._outbox.send_nowait(update)

    def refresh(self) -> None:
        if (status := self._find_status()) != self.status:
            self.status = status
            self.emit(StatusChanged(status))
        self.changes.announce()

    def strand(self, draft: str) -> None:
        """Show a draft that could not be put back, until the person next sends in the tab."""
        if draft not in self.stranded_drafts:
            self.stranded_drafts.append(draft)
            self.refresh()
