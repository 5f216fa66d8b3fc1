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
