"""Starting the person's browser on the bridge's own, lasting profile."""

import contextlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.installs import find_browser, wsl_reaches_windows
from dual_bridge.chrome.launch import start_browser, start_failure
from dual_bridge.chrome.locate import Listener, locate
from dual_bridge.config.config import Config
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError

_HANDED_OVER_S = 3  # a launcher may exit before the browser that it started listens
_ANSWER_S = 2


@dataclass(frozen=True)
class Running:
    listener: Listener
    profile: Path | None = None  # only of a browser that was started just now


def running_browser(config: Config) -> Listener | None:
    """Blocks. It makes no connection, so the everyday profile shows no dialog."""
    with contextlib.suppress(BridgeError):
        return locate(config.settings.browser, _ANSWER_S)
    return None


def start_dedicated(config: Config, extra_flags: Sequence[str] = ()) -> Running:
    """Blocks until a browser answers, and has a tab for each window's site."""
    settings = config.settings
    sites = [config.profiles[name] for name in settings.windows if name in config.profiles]
    if listener := running_browser(config):
        running, tabs = Running(listener), listener.address.tab_urls()
    else:
        tabs = [site.url for site in sites[:1]]
        running = _start(config, tabs, extra_flags)
    if running.listener.needs_approval or running.listener.address.socket_path:
        return running  # tabs are opened over HTTP, and these offer only a WebSocket
    for site in sites:
        if url := next(filter(site.owns, tabs), None):
            tabs.remove(url)  # two windows on one site need two tabs
        else:
            running.listener.address.open_tab(site.url)
    return running


def _start(config: Config, urls: Sequence[str], extra_flags: Sequence[str]) -> Running:
    settings = config.settings.browser
    address = Address.parse(settings.cdp)
    if not address.is_loopback:
        raise BridgeError(errors.REMOTE_BROWSER(address=str(address)))
    browser = find_browser(settings.path)
    if browser.is_across_wsl and not wsl_reaches_windows():
        raise BridgeError(errors.WSL_NOT_MIRRORED())
    if settings.profile:
        profile = config.paths.config_dir / Path(settings.profile).expanduser()
    else:
        profile = browser.profile(config.paths.browser_profile)
    keys = [api.key_env for api in config.settings.apis.values()]
    flags = [*settings.flags, *extra_flags]
    process = start_browser(browser, profile, address.port, urls, flags, withheld=keys)
    deadline = time.monotonic() + config.settings.timeouts.connect_s
    while not (listener := running_browser(config)):
        if process.poll() is not None:
            deadline = min(deadline, time.monotonic() + _HANDED_OVER_S)
        if time.monotonic() > deadline:
            raise start_failure(profile)
        time.sleep(0.1)
    return Running(listener, profile)
