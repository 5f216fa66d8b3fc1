"""What a comparison is to be: its chats, its first prompt, and who merges."""

from dataclasses import dataclass

from dual_bridge.chats.chat import Placement
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.engine.options import EngineOptions, OpenChats


@dataclass(frozen=True)
class Plan:
    sites: tuple[str, ...]
    prompt: str | None = None
    merger: str | None = None  # merges as soon as every answer to the first prompt has ended
    keep: bool = False
    chats: OpenChats | None = None  # None for the browser and the APIs

    @property
    def windows(self) -> dict[int, str]:
        """A merger that is not among the compared chats has a window after theirs."""
        outsider = (self.merger,) if self.merger and self.merger not in self.sites else ()
        return dict(enumerate((*self.sites, *outsider), 1))

    @property
    def compared(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.sites) + 1))

    @property
    def merging(self) -> int | None:
        return next((number for number, site in self.windows.items() if site == self.merger), None)

    def applied_to(self, config: Config) -> Config:
        return with_changes(config, {"windows": list(self.windows.values())})

    @property
    def options(self) -> EngineOptions:
        placements = dict.fromkeys(self.windows, Placement(own_tab=True, keep=self.keep))
        return EngineOptions(
            kind="compare", placements=placements, independent=True, chats=self.chats
        )
