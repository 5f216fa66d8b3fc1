"""Changing settings while the engine runs."""

from collections.abc import Mapping

import trio

from dual_bridge.config.load import with_changes
from dual_bridge.config.save import save_settings
from dual_bridge.config.windows import check_windows
from dual_bridge.core.events import SettingsChanged
from dual_bridge.engine.hub import Hub, problem_of
from dual_bridge.engine.windows import Windows


class LiveSettings:
    """A change holds at once. It is saved afterwards, since another bridge may hold the file."""

    def __init__(self, hub: Hub, windows: Windows, nursery: trio.Nursery) -> None:
        self._hub = hub
        self._windows = windows
        self._nursery = nursery
        self._unsaved: dict[str, object] = {}
        self._saving = False

    def change(self, changes: Mapping[str, object]) -> None:
        """All or none. A window whose site, profile or endpoint changes gets a new chat."""
        hub, old = self._hub, self._hub.config
        new = with_changes(old, changes)
        check_windows(new, "windows", (len(old.settings.windows),) * 2)
        renewed = {}
        for number, window in self._windows.items():
            site = window.site  # a resumed conversation may have put another site there
            if "windows" in changes:
                site = new.settings.windows[number - 1]
            if (
                site != window.site
                or new.settings.apis.get(site) != old.settings.apis.get(site)
                or new.profiles.get(site) != old.profiles.get(site)
            ):
                self._windows.check_free(number)
                renewed[number] = site
        if not old.demo:
            self._unsaved.update(changes)
            if not self._saving:
                self._saving = True
                self._nursery.start_soon(self._save)
        hub.config = new
        hub.record.enable(new.settings.history.enabled)
        self._windows.reconfigure(renewed)
        hub.emit(SettingsChanged(settings=new.settings.model_dump()))

    async def saved(self) -> None:
        """Wait until every change is in the file, or its failure is reported."""
        await self._hub.until(lambda: not self._saving)

    async def _save(self) -> None:
        while self._unsaved:
            changes, self._unsaved = self._unsaved, {}
            try:
                await trio.to_thread.run_sync(save_settings, self._hub.config, changes)
            except Exception as error:
                self._hub.report(problem_of(error))  # they still hold for this run
        self._saving = False
        self._hub.wake()
