"""What a front end chooses for a session."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from dual_bridge.chats.chat import Placement
from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Options
from dual_bridge.store.records import Kind


@dataclass(frozen=True)
class SessionOptions:
    sites: Sequence[str] | None = None  # of window 1, 2 and so on; None for the setting
    only: Collection[int] | None = None  # open these windows, and leave the others' tabs alone
    placement: Placement | Mapping[int, Placement] = field(default_factory=Placement)
    options: Mapping[int, Options] = field(default_factory=dict)  # defaults for a window's prompts
    kind: Kind = "chat"  # what the history calls a new conversation
    conversation_id: str | None = None  # of the first conversation
    reopen: bool = False  # that one is stored, or else go on in the last; the tabs do not move
    independent: bool = False  # a target that is not ready fails alone, and holds up no other
    save_files: Path | None = None  # the folder for the images and files that models make
    settings: Mapping[str, object] = field(default_factory=dict)  # `relay.*`, `history.enabled`

    @classmethod
    def comparing(cls, plan: Plan) -> Self:
        own = Placement(own_tab=True, keep=plan.keep, at_once=True)
        sites = tuple(plan.windows.values())
        return cls(
            sites,
            placement=own,
            kind="compare",
            independent=True,
            options=plan.options,
            save_files=plan.save_files,
        )

    def placement_of(self, window: int) -> Placement:
        chosen = self.placement
        return chosen if isinstance(chosen, Placement) else chosen.get(window, Placement())
