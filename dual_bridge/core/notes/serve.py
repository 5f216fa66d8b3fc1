"""What `serve` tells a calling program beside an answer."""

from dual_bridge.core.phrase import NoteWording

SAMPLING_IGNORED = NoteWording(
    "SAMPLING_IGNORED", "A web chat has no sampling options, so these were ignored: {names}."
)
TOOLS_LEFT_OUT = NoteWording(
    "TOOLS_LEFT_OUT", "Only tools that the caller runs can be offered. Left out: {names}."
)
ASKED_AGAIN = NoteWording(
    "ASKED_AGAIN", "The model's first reply could not be used, so it was asked again."
)
RAN_AWAY = NoteWording(
    "RAN_AWAY", "The model went on writing after its calls. That part was left out."
)
SITE_TOOLS = NoteWording(
    "SITE_TOOLS", "The site used tools of its own, which cannot reach your machine: {names}."
)
