"""The bridge's settings as one session sees them: with its own sites and overrides."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from dual_bridge.config.load import with_changes
from dual_bridge.config.saving import usable_folder
from dual_bridge.engine.bridge import Bridge
from dual_bridge.engine.options import SessionOptions


class SessionSettings:
    def __init__(self, bridge: Bridge, options: SessionOptions) -> None:
        self._bridge = bridge
        self._overrides = dict(options.settings)
        sites = bridge.config.settings.windows if options.sites is None else options.sites
        self.sites = tuple(site.strip().lower() for site in sites)
        self.refresh()
        self.save_files = options.save_files and usable_folder(options.save_files)

    def refresh(self) -> None:
        config = self._bridge.config
        config = with_changes(config, self._overrides) if self._overrides else config
        settings = config.settings.model_copy(update={"windows": self.sites})
        self.config = replace(config, settings=settings)
        self.relay, self.stores = settings.relay, settings.history.enabled

    def change(self, changes: Mapping[str, object], sites: Iterable[str]) -> None:
        """For every session. A changed setting is no longer overridden in this one."""
        self.sites = tuple(sites)
        self._overrides = {k: value for k, value in self._overrides.items() if k not in changes}
        self._bridge.change_settings(changes)
