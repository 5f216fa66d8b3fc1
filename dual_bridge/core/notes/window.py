"""Remarks on a window and its turns."""

from dual_bridge.core.phrase import NoteWording

ACCEPTED = NoteWording("ACCEPTED", "Accepted as it stood; the site never confirmed its end.")
CARRIED_TO_API = NoteWording(
    "CARRIED_TO_API",
    "Window {window} now uses the API {api}, which is given the conversation so far. "
    "{site} will not have seen the turns made through the API.",
)
BACK_FROM_API = NoteWording(
    "BACK_FROM_API",
    "Window {window} now uses {site}, which has not seen the turns made through the API.",
)
NO_ADDRESS = NoteWording(
    "NO_ADDRESS",
    "That conversation has no address on {site}, so window {window} starts a fresh one, "
    "which has not seen these turns.",
)
OWN_TAB = NoteWording(
    "OWN_TAB",
    "No tab of {site} is free, so window {window} opens one of its own, "
    "with a fresh conversation unless you named one.",
)
WENT_ON_ELSEWHERE = NoteWording(
    "WENT_ON_ELSEWHERE",
    "Another program went on in this conversation, so window {window} loaded it again.",
)
WAITING_FOR_SITE = NoteWording(
    "WAITING_FOR_SITE",
    "{site} is already generating its limit of answers at once ({limit}). This message waits.",
)
STOP_NOT_PRESSED = NoteWording(
    "STOP_NOT_PRESSED",
    "The Stop button of {site} was not pressed, so the site may still be answering. Check its tab.",
)
