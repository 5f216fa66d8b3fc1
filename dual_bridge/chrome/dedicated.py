"""Starting the person's browser on the bridge's own, lasting profile."""

import contextlib
import time
from collections.abc import Sequence

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.launch import find_browser, open_tab, start_browser, start_failure
from dual_bridge.config.config import Config
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError

_HANDED_OVER_S = 3  # a launcher may exit before the browser that it started listens


def answers(address: Address) -> bool:
    with contextlib.suppress(BridgeError):
        return bool(address.find_socket_path(2))
    return False


def start_dedicated(config: Config, extra_flags: Sequence[str] = ()) -> bool:
    """Blocks until its port answers. False if a browser was there already."""
    settings, profile = config.settings, config.paths.browser_profile
    address = Address.parse(settings.browser.cdp)
    if answers(address):
        return False
    if not address.is_loopback:
        raise BridgeError(errors.REMOTE_BROWSER(address=str(address)))
    urls = [config.profiles[name].url for name in settings.windows if name in config.profiles]
    flags = [*settings.browser.flags, *extra_flags]
    browser = find_browser(settings.browser.path)
    keys = [api.key_env for api in settings.apis.values()]
    process = start_browser(browser, profile, address.port, urls[:1], flags, withheld=keys)
    deadline = time.monotonic() + settings.timeouts.connect_s
    while not answers(address):
        if process.poll() is not None:
            deadline = min(deadline, time.monotonic() + _HANDED_OVER_S)
        if time.monotonic() > deadline:
            raise start_failure(profile)
        time.sleep(0.1)
    for url in urls[1:]:
        open_tab(address.port, url)
    return True
