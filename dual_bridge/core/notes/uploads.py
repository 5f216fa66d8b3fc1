"""Remarks on the files that went with a prompt."""

from dual_bridge.core.phrase import NoteWording

FOREIGN_FILES = NoteWording(
    "FOREIGN_FILES",
    "The site sent this prompt with a file that the bridge did not add (name: {names}). "
    "It was probably waiting in the message box; look at the tab.",
)
FILES_UNPROVEN = NoteWording(
    "FILES_UNPROVEN",
    "The page showed the files as taken, but the bridge cannot read this site's request to prove "
    "that they went.",
)
FILES_LEFT = NoteWording(
    "FILES_LEFT", "This prompt's files are still in the site's message box. Remove them in the tab."
)
EARLIER_FILE_GONE = NoteWording(
    "EARLIER_FILE_GONE",
    "{name}, from an earlier message, is gone or has changed, so the model no longer sees it.",
)
