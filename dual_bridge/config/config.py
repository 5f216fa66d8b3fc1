"""Everything that a run is configured with, checked and resolved."""

from collections.abc import Mapping
from dataclasses import dataclass

from dual_bridge.config.endpoints import endpoint_title
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import Settings
from dual_bridge.sites.profile import Profile


@dataclass(frozen=True)
class Config:
    paths: Paths
    settings: Settings
    profiles: Mapping[str, Profile]  # the shipped ones with their overrides, and the person's own
    demo: bool = False

    def title_of(self, name: str) -> str:
        """What the screen calls a site or an API endpoint."""
        profile = self.profiles.get(name)
        return profile.title if profile else endpoint_title(name)
