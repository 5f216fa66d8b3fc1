"""The turn that a tab is working on."""

from dataclasses import dataclass, field
from typing import Literal

import trio

from dual_bridge.chrome.changes import Changes
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.turn import Answer, Outcome
from dual_bridge.sites.decoder import StreamId, TurnKey


@dataclass(eq=False)
class LiveTurn:
    origin: Literal["bridge", "tab", "joined"]
    prompt: str = ""
    id: str = field(default_factory=new_id)
    changes: Changes = field(default_factory=Changes)
    began_at: float = field(default_factory=trio.current_time)
    life_at: float = field(default_factory=trio.current_time)
    # Until the site shows that it has the prompt, a turn in the tab is only a suspicion.
    real: bool = False

    key: TurnKey | None = None  # set while the decoder follows it
    stream: StreamId | None = None
    requested: bool = False
    heard: bool = False
    unshown: bool = False  # the decoder has more than the last preview
    broken_at: float | None = None
    unheard: bool = False  # nothing broke: its stream is older than our listening
    severed: bool = False
    unreadable: Outcome | None = None  # what stands if the page cannot be read either

    marked: bool = False  # the page knows how things stood before it
    from_page: Answer | None = None

    stop_pressed: bool = False
    cause: Problem | None = None
    notes: list[Note] = field(default_factory=list)
    outcome: Outcome | None = None
