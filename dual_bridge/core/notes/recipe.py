"""Why a recipe waits."""

from dual_bridge.core.phrase import NoteWording

LIMIT_REACHED = NoteWording(
    "LIMIT_REACHED", "The recipe halted at its limit of forwards ({limit}). You can allow more."
)
PAUSED = NoteWording("PAUSED", "The recipe is paused before its next step.")
WAS_CUT_OFF = NoteWording("WAS_CUT_OFF", "This recipe did not reach its end. You can continue it.")
MEMBER_LEFT = NoteWording("MEMBER_LEFT", "The council goes on without window {window} ({site}).")
