"""What every command and event carries."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from dual_bridge.core.model import Frozen, new_id
from dual_bridge.core.turn import Source


class Envelope(Frozen):
    version: Literal[1] = 1
    id: str = Field(default_factory=new_id)
    time: float = Field(default_factory=lambda: datetime.now(UTC).timestamp())
    window: int | None = None
    site: str | None = None
    source: Source = Source.SYSTEM
    iteration: int = 0
    auto_relay: bool = False
    turn_id: str | None = None
    run_id: str | None = None
    conversation_id: str | None = None
