"""What the history holds besides turns."""

from dataclasses import dataclass
from typing import Literal

from dual_bridge.core.turn import Turn

Kind = Literal["chat", "relay", "recipe", "compare", "serve"]
Part = Literal["prompt", "text", "reasoning"]
SHORT_ID = 8


@dataclass(frozen=True)
class Window:
    number: int
    site: str
    url: str | None = None


@dataclass(frozen=True)
class Conversation:
    id: str
    kind: Kind
    title: str
    created_at: float
    updated_at: float
    turn_count: int
    windows: tuple[Window, ...]
    starred: bool = False
    running: bool = False  # a live process is at work in it

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]


@dataclass(frozen=True)
class Run:
    """One run of a recipe. `progress` is the engine's own record, for carrying on after a crash."""

    id: str
    conversation_id: str
    recipe: str
    state: str
    result: str | None = None
    progress: str = ""


@dataclass(frozen=True)
class Hit:
    """`before`, `match` and `after` are an excerpt of the turn's `part`."""

    conversation_id: str
    turn_id: str
    window: int
    site: str
    part: Part
    time: float
    before: str
    match: str
    after: str


@dataclass(frozen=True)
class Transcript:
    conversation: Conversation
    turns: list[Turn]
    runs: list[Run]
    best: frozenset[str] = frozenset()  # the turns whose answers the person marked
