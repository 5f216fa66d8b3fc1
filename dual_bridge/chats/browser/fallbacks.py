"""Noticing that a site keeps needing its page, across tabs and runs."""

import contextlib
from pathlib import Path

from dual_bridge.chats.browser.live import PageReason
from dual_bridge.config.atomic import write_private
from dual_bridge.core.notes import fallback as notes
from dual_bridge.core.phrase import BridgeError, Note
from dual_bridge.sites.profile import Profile

_TO_REPORT = 2  # in a row
_PROBABLE_CHANGE = {
    "no-request": notes.ADDRESS_CHANGED,
    "no-marker": notes.MARKER_CHANGED,
    "unreadable": notes.FORMAT_CHANGED,
    "lost": notes.FRAMES_LOST,
}


class Fallbacks:
    """The count is a file's length. It only decides on a note, so no disk error fails a turn."""

    def __init__(self, profile: Profile, folder: Path) -> None:
        self._profile = profile
        self._file = folder / profile.name

    def stream_worked(self) -> None:
        with contextlib.suppress(OSError):
            self._file.unlink()

    def count(self, reason: PageReason) -> list[Note]:
        """The probable change, once for each series of turns that needed the page."""
        if reason not in _PROBABLE_CHANGE:
            return []
        count = 1
        with contextlib.suppress(OSError):
            count += self._file.stat().st_size
        if count <= _TO_REPORT:
            with contextlib.suppress(BridgeError):
                write_private(self._file, "." * count)
        if count != _TO_REPORT:
            return []
        return [_PROBABLE_CHANGE[reason](title=self._profile.title, site=self._profile.name)]
