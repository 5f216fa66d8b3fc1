"""Why the relay did not forward, paused or ended."""

from dual_bridge.core.phrase import NoteWording

NOTHING_TO_FORWARD = NoteWording(
    "NOTHING_TO_FORWARD", "The answer in window {window} has no text, so nothing is forwarded."
)
DUPLICATE = NoteWording(
    "DUPLICATE", "Not forwarded: this very text was the last one forwarded to window {window}."
)
LIMIT_REACHED = NoteWording("LIMIT_REACHED", "The relay ended at its limit of forwards ({limit}).")
STOP_PHRASE = NoteWording(
    "STOP_PHRASE", 'The relay ended: window {window} said the stop phrase "{phrase}".'
)
REPEATING = NoteWording("REPEATING", "The relay ended: the answers keep repeating themselves.")
STOPPED_IN_TAB = NoteWording(
    "STOPPED_IN_TAB", "The answer in window {window} was stopped, so it is not passed on."
)
WAS_CUT_OFF = NoteWording("WAS_CUT_OFF", "The last relay was cut off. You can carry it on.")
WITHDRAWN = NoteWording(
    "WITHDRAWN", "The site changed the answer in window {window} after its end. Check it first."
)
CALLED_OFF = NoteWording(
    "CALLED_OFF", "Not sent: it quotes an answer in window {window} that the site then changed."
)
JOINS_NEXT_TURNS = NoteWording(
    "JOINS_NEXT_TURNS", "Each chat gets your message when its turn comes."
)
