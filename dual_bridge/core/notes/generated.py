"""What became of the images and files that a model made."""

from dual_bridge.core.phrase import NoteWording

SAVED = NoteWording("FILE_SAVED", "Saved as {file}.")
NOTHING_MADE = NoteWording("NOT_SAVED", "This answer has no image or file to save.")
NOT_WRITTEN = NoteWording("NOT_SAVED", "{name} was not saved. {reason}")
NO_IMAGES_FROM = NoteWording(
    "NOT_SAVED", "Images cannot be taken from {site}. Save this one in its tab."
)
IMAGE_NOT_SHOWN = NoteWording(
    "NOT_SAVED", "This answer's image could not be taken from the page. Save it in the site's chat."
)
IMAGES_MISSING = NoteWording(
    "NOT_SAVED", "Images that could not be taken from the page: {count}. Look in the site's chat."
)
UNFINISHED = NoteWording(
    "IMAGE_UNCONFIRMED", "The page does not mark this answer as finished: an image may be a draft."
)
ONLY_IN_TAB = NoteWording(
    "NOT_SAVED",
    "Not saved, since the page loads it only on a click: {name}. Download it in the site's chat.",
)
TEXT_NOT_KEPT = NoteWording(
    "NOT_SAVED", "{name} cannot be saved from the history. Copy its code block instead."
)
