"""Finding the running browser that a setting means. Every call blocks; none opens a WebSocket."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from dual_bridge.chrome.address import Address
from dual_bridge.config.settings import BrowserSettings
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError

_ANY_BROWSER_PATH = "/devtools/browser"  # where each connection is approved, no id is needed
_FIRST_LOOK_S = 1.0
_EVERYDAY_PROFILES = (
    *(".config/google-chrome", ".config/chromium", ".config/microsoft-edge"),
    *(".config/BraveSoftware/Brave-Browser", "snap/chromium/common/chromium"),
    ".var/app/com.google.Chrome/config/google-chrome",
    ".var/app/org.chromium.Chromium/config/chromium",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Chromium",
    "Library/Application Support/Microsoft Edge",
    "Library/Application Support/BraveSoftware/Brave-Browser",
)
_ON_WINDOWS = ("Google/Chrome", "Chromium", "Microsoft/Edge", "BraveSoftware/Brave-Browser")


@dataclass(frozen=True)
class Listener:
    """A browser's debugging port, and the path of its WebSocket."""

    address: Address
    path: str
    needs_approval: bool = False  # switched on at chrome://inspect: each connection shows a dialog


def locate(settings: BrowserSettings, timeout: float) -> Listener:
    address = Address.parse(settings.cdp)
    if address.socket_path:
        found = _look_at(address, _FIRST_LOOK_S) if address.is_loopback else None
        return Listener(address, address.socket_path, bool(found and found.needs_approval))
    try:
        return _ask(address, min(timeout, _FIRST_LOOK_S) if address.is_loopback else timeout)
    except BridgeError as error:
        if found := next(_elsewhere(address, "cdp" not in settings.model_fields_set), None):
            return found
        if address.is_loopback and isinstance(error.__cause__, TimeoutError):
            return _ask(address, timeout)  # it may be a busy browser
        raise


def _elsewhere(address: Address, any_port: bool) -> Iterator[Listener]:
    """Where a browser listens that found its port taken."""
    if address.host == "127.0.0.1" and (found := _look_at(replace(address, host="::1"))):
        yield found
    for port in _announced().keys() - {address.port} if any_port else ():
        if (found := _look_at(replace(address, port=port))) and found.needs_approval:
            yield found


def _look_at(address: Address, timeout: float = _FIRST_LOOK_S) -> Listener | None:
    with contextlib.suppress(BridgeError):
        return _ask(address, timeout)
    return None


def _ask(address: Address, timeout: float) -> Listener:
    """Only the path is taken from the reply, so it cannot send us to another host."""
    try:
        status, body = address.request("GET", "/json/version", timeout)
        if status == 404:
            path = _announced().get(address.port) if address.is_loopback else None
            if path or not body:  # macOS may deny us the file; other servers explain their 404
                return Listener(address, path or _ANY_BROWSER_PATH, needs_approval=True)
        return Listener(address, urlsplit(str(json.loads(body)["webSocketDebuggerUrl"])).path)
    except OSError as error:
        raise BridgeError(errors.NO_BROWSER(address=str(address))) from error
    except (HTTPException, ValueError, KeyError, TypeError) as error:
        raise BridgeError(errors.NOT_DEVTOOLS(address=str(address))) from error


def _announced() -> dict[int, str]:
    """The WebSocket paths that everyday profiles have noted, by port. Some may be stale."""
    profiles = [Path.home() / name for name in _EVERYDAY_PROFILES]
    if local := os.environ.get("LOCALAPPDATA"):
        profiles += (Path(local, name, "User Data") for name in _ON_WINDOWS)
    paths = {}
    for profile in profiles:
        with contextlib.suppress(OSError, ValueError):
            port, path = (profile / "DevToolsActivePort").read_text("ascii").split()
            if 0 < int(port) < 65536:
                paths[int(port)] = path
    return paths
