"""What passes between the bridge and the process that holds the demo."""

from pathlib import Path

from pydantic import Field

from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Problem


class Order(Frozen):
    windows: tuple[str, ...]
    headless: bool | None


class Report(Frozen):
    home: Path = Path()
    port: int = 0
    sites: dict[str, str] = Field(default_factory=dict)
    problem: Problem | None = None
