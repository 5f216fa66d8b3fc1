"""Changing settings while the engine runs."""

from collections.abc import Mapping

from dual_bridge.config.load import with_changes
from dual_bridge.config.save import save_settings
from dual_bridge.config.windows import check_windows
from dual_bridge.core.events import SettingsChanged
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine.hub import Hub
from dual_bridge.engine.windows import Windows


def change_settings(hub: Hub, windows: Windows, changes: Mapping[str, object]) -> None:
    """All or none. A window whose site, profile or endpoint changes gets a new chat."""
    old = hub.config
    new = with_changes(old, changes)
    check_windows(new, "windows", (len(old.settings.windows),) * 2)
    renewed = {}
    for number, window in windows.items():
        site = window.site  # a resumed conversation may have put another than the setting's there
        if "windows" in changes:
            site = new.settings.windows[number - 1]
        if (
            site != window.site
            or new.settings.apis.get(site) != old.settings.apis.get(site)
            or new.profiles.get(site) != old.profiles.get(site)
        ):
            windows.check_free(number)
            renewed[number] = site
    if not old.demo:
        try:
            save_settings(old, changes)
        except BridgeError as error:
            hub.report(error.problem)  # they still hold for this run
    hub.config = new
    hub.record.enable(new.settings.history.enabled)
    windows.reconfigure(renewed)
    hub.emit(SettingsChanged(settings=new.settings.model_dump()))
