"""Remarks on a comparison."""

from dual_bridge.core.phrase import NoteWording

LEFT_OUT = NoteWording("LEFT_OUT", "Left out of the merge, with no completed answer: {chats}.")
TABS_CLOSED = NoteWording(
    "TABS_CLOSED",
    "The comparison's tabs close now. Open {urls} in the browser to see what is wrong, "
    "or pass --keep to leave the tabs open.",
)
STORED = NoteWording("STORED", "Stored. To read it again: dual-bridge history show {id}")
