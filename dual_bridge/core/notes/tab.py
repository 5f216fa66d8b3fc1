"""Remarks on how a tab was used or read."""

from dual_bridge.core.notes.answer import IMAGE
from dual_bridge.core.phrase import NoteWording

READ_FROM_PAGE = NoteWording(
    "READ_FROM_PAGE",
    "The stream could not be read, so this was read from the page; formatting may differ.",
)
RELOAD_TO_STREAM = NoteWording(
    "RELOAD_TO_STREAM",
    "The site's stream opened before the bridge attached. Reload the tab to read it exactly.",
)
NO_END_MARKER = NoteWording(
    "NO_END_MARKER",
    "This site has no known end marker; the answer was taken when the page stopped changing.",
)
GUESSED = NoteWording(
    "SELECTOR_GUESSED",
    "The profile's `{key}` selectors missed, so the only fitting element was used. "
    "Run `dual-bridge doctor`.",
)
BAD_SELECTOR = NoteWording(
    "BAD_SELECTOR", "{selector} is not a valid CSS selector. Fix it in config.toml."
)
SEVERAL_TABS = NoteWording("SEVERAL_TABS", "{count} tabs show this site; using “{title}”.")
SENT_AS_GUEST = NoteWording(
    "SENT_AS_GUEST", "The login had expired, and the site answered this as to a guest."
)
DRAFT_NOT_RESTORED = NoteWording(
    "DRAFT_NOT_RESTORED", "Your draft could not be put back into the site's message box: {draft}"
)
IMAGE_ON_PAGE = NoteWording("IMAGE_ONLY", IMAGE.template)  # its code is released
READ_AGAIN = NoteWording("READ_AGAIN", "This was read again from the tab; nothing was resent.")
