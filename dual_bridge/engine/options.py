"""What a front end chooses for its engine."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from dual_bridge.chats.chat import Chat, Placement
from dual_bridge.config.config import Config
from dual_bridge.store.records import Kind


class Chats(Protocol):
    """Where chats come from."""

    def create(self, name: str, placement: Placement = ...) -> Chat: ...

    async def start_browser(self) -> None: ...

    def reconfigure(self, config: Config) -> None: ...


OpenChats = Callable[[Config], AbstractAsyncContextManager[Chats]]


@dataclass(frozen=True)
class EngineOptions:
    reopen: bool = False  # go on in the last stored conversation
    kind: Kind = "chat"  # what the history calls a new conversation
    placements: Mapping[int, Placement] = field(default_factory=dict)
    only: tuple[int, ...] = ()  # leave the tabs of all other windows alone
    independent: bool = False  # a target that is not ready fails alone, and holds up no other
    chats: OpenChats | None = None  # None for the browser and the APIs
