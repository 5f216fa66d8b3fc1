"""The state of a window's chat."""

from enum import StrEnum

from dual_bridge.core.errors import window as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Note, Problem
from dual_bridge.core.turn import Capture
from dual_bridge.core.uploads import FileLimits


class ChatState(StrEnum):
    UNKNOWN = "unknown"
    TAB_NOT_FOUND = "tab-not-found"
    LOADING = "loading"
    READY = "ready"
    UNAUTHENTICATED = "unauthenticated"
    GENERATING = "generating"
    ERROR = "error"


class TabInfo(Frozen):
    id: str
    title: str
    url: str


class ChatStatus(Frozen):
    """`problem` says why a chat cannot be used; UNKNOWN and LOADING pass by themselves."""

    title: str
    state: ChatState = ChatState.UNKNOWN
    capture: Capture = "network"
    queued: bool = False  # LOADING, but its tab waits for others to load first
    guest: bool = False
    problem: Problem | None = None
    notes: tuple[Note, ...] = ()
    tab: TabInfo | None = None
    other_tabs: tuple[TabInfo, ...] = ()
    url: str | None = None  # the conversation's lasting URL, once it has one
    max_prompt_chars: int | None = None
    file_limits: FileLimits = FileLimits()

    @property
    def passing(self) -> bool:
        return self.state in (ChatState.UNKNOWN, ChatState.LOADING)

    @property
    def obstacle(self) -> Problem | None:
        """Why the chat cannot take a message."""
        if self.state in (ChatState.READY, ChatState.GENERATING):
            return None
        return self.problem or errors.NOT_READY(site=self.title)
