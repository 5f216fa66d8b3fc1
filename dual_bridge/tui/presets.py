"""What the command line chooses for every message of a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dual_bridge.core.prompt import Options


@dataclass(frozen=True)
class Presets:
    """`exclude` and `encoding` hold for whatever is attached, at the start or later."""

    exclude: Sequence[str] = ()
    encoding: str | None = None
    options: Mapping[int, Options] = field(default_factory=dict)  # by window

    @property
    def for_other_chats(self) -> Options:
        return next(iter(self.options.values()), Options()).for_any_site


NO_PRESETS = Presets()
