"""What a person should know of an answer, kept out of its text."""

from dual_bridge.core.phrase import NoteWording

IMAGE = NoteWording("IMAGE", "The site answered with an image. It is in the tab.")
TWO_ANSWERS = NoteWording(
    "TWO_ANSWERS", "The site gave two answers and wants you to choose in its tab. This is one."
)
LESSER_MODEL = NoteWording(
    "LESSER_MODEL", "A usage limit was reached, so the site answered with a lesser model."
)
DOCUMENT = NoteWording("DOCUMENT", "The site also wrote a document. It is in the tab.")
CANVAS_EDITED = NoteWording("CANVAS_EDITED", "The site edited a canvas document. It is in the tab.")
FILE_IN_TAB = NoteWording("DOCUMENT", "The site also wrote the file {name}. It is in the tab.")
CARD_IN_TAB = NoteWording(
    "DOCUMENT", "The answer also has a file or widget: {name}. It is in the tab."
)
FILE_IN_ANSWER = NoteWording(
    "DOCUMENT", "The site also wrote the file {name}. Its text is included in the answer."
)
DRAFT_SUBJECT = NoteWording("DRAFT_SUBJECT", "The draft's subject line is: {subject}")
UNKNOWN_COMPONENT = NoteWording(
    "UNKNOWN_COMPONENT",
    "The answer has components that the bridge does not know ({names}). "
    "Their text is kept; see the tab for the rest.",
)
PAID_OVERAGE = NoteWording(
    "PAID_OVERAGE",
    "The plan's usage limit is reached, and the site is now spending paid credits. "
    "Check its usage settings before you go on.",
)
