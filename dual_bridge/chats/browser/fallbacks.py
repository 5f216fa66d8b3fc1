"""Noticing that a site keeps needing its page, across tabs and runs.

The count is a file's length. It only decides on a note, so no disk error fails a turn.
"""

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


def reset(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()


def count(file: Path, reason: PageReason, site: Profile) -> list[Note]:
    """The probable change, once for each series of turns that needed the page."""
    if not (change := _PROBABLE_CHANGE.get(reason)):
        return []
    turns = 1
    with contextlib.suppress(OSError):
        turns += file.stat().st_size
    if turns <= _TO_REPORT:
        with contextlib.suppress(BridgeError):
            write_private(file, "." * turns)
    return [change(title=site.title, site=site.name)] if turns == _TO_REPORT else []
