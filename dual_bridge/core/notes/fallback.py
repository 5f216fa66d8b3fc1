"""Remarks on a stream that was not enough, and on a site where that keeps happening."""

from dual_bridge.core.phrase import NoteWording

NO_MARKER = NoteWording(
    "READ_FROM_PAGE",
    "The stream had no end marker, so this was read from the page, which shows it as finished; "
    "formatting may differ.",
)
ADDRESS_CHANGED = NoteWording(
    "SITE_CHANGED",
    "Answers of {title} keep arriving where the bridge does not listen: the site has probably "
    "changed their address. To report it, give a maintainer the file from "
    "`dual-bridge doctor --sites {site} --send --report FILE`.",
)
MARKER_CHANGED = NoteWording(
    "SITE_CHANGED",
    "Answers of {title} keep ending without the known end marker: the site has probably "
    "changed it. To report it, give a maintainer the file from "
    "`dual-bridge doctor --sites {site} --send --report FILE`.",
)
FORMAT_CHANGED = NoteWording(
    "SITE_CHANGED",
    "The stream of {title} keeps being unreadable: the site has probably changed its format. "
    "To report it, give a maintainer the file from "
    "`dual-bridge doctor --sites {site} --send --report FILE`.",
)
FRAMES_LOST = NoteWording(
    "SITE_CHANGED",
    "Parts of the stream of {title} keep getting lost: the site probably sends something that "
    "the bridge fails on. To report it, give a maintainer the log, and the file from "
    "`dual-bridge doctor --sites {site} --send --report FILE`.",
)
