"""Finding a Chromium-based browser, and starting it with a debugging port."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError, UsageError

_ON_PATH = (
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
    "brave-browser",
    "brave",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_FILES = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)
_FIRST_RUN = ("--no-first-run", "--no-default-browser-check")
_OFFLINE = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    # Pages of the browser's own interface, whose preloading doubles its start-up time.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--password-store=basic",
    "--use-mock-keychain",
)
_START_S = 60


def usual_places(platform: str, environ: Mapping[str, str]) -> list[Path]:
    """Where installers put a browser that is not on PATH."""
    if platform == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [f / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for f in folders]
    if platform == "win32":
        roots = [environ.get(n) for n in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        return [Path(root, file) for file in _WINDOWS_FILES for root in roots if root]
    return [Path("/opt/google/chrome/chrome"), Path("/snap/bin/chromium")]


def find_browser(path: str | None = None) -> Path:
    if path:
        if found := shutil.which(Path(path).expanduser()):
            return Path(found)
        raise UsageError(errors.BAD_BROWSER_PATH(path=path))
    for candidate in (*_ON_PATH, *map(str, usual_places(sys.platform, os.environ))):
        if found := shutil.which(candidate):
            return Path(found)
    raise BridgeError(errors.BROWSER_NOT_INSTALLED())


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def start_browser(
    browser: Path,
    profile: Path,
    port: int,
    urls: Sequence[str],
    flags: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    withheld: Collection[str | None] = (),
) -> "subprocess.Popen[bytes]":
    """Start it apart from our terminal, so that Ctrl+C here does not reach it.

    It inherits no variable that holds a key: those named like one, and the `withheld`.
    """
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in withheld and not name.upper().endswith(("_KEY", "_TOKEN"))
    }
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    command = [
        str(browser),
        f"--remote-debugging-port={port}",
        f"--user-data-dir={profile}",  # without it Chrome ignores the port
        *_FIRST_RUN,
        *flags,
        *urls,
    ]
    try:
        with _log_of(profile).open("wb") as log:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**inherited, **(env or {})},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
    except OSError as error:
        raise BridgeError(errors.BROWSER_DID_NOT_START(detail=str(error))) from error


def _log_of(profile: Path) -> Path:
    return profile / "launch.log"


def launch_output(profile: Path) -> str:
    return _log_of(profile).read_text("utf-8", "replace")


def start_failure(profile: Path) -> BridgeError:
    lines = launch_output(profile).strip().splitlines()
    return BridgeError(errors.BROWSER_DID_NOT_START(detail=lines[-1][-300:] if lines else "-"))


@dataclass(frozen=True)
class PrivateBrowser:
    port: int
    pid: int


@contextlib.contextmanager
def private_browser(
    urls: Sequence[str],
    *,
    headless: bool = True,
    path: str | None = None,
    port: int = 0,
    env: Mapping[str, str] | None = None,
    flags: Sequence[str] = (),
) -> Iterator[PrivateBrowser]:
    """A throwaway browser that reaches loopback alone."""
    browser = find_browser(path)
    flags = [*_OFFLINE, *flags]
    if is_root():
        flags.append("--no-sandbox")
    if headless:
        flags.append("--headless")
    with tempfile.TemporaryDirectory(prefix="dual-bridge-", ignore_cleanup_errors=True) as folder:
        profile = Path(folder)
        process = start_browser(browser, profile, port, urls[:1] or ["about:blank"], flags, env)
        try:
            port = _announced_port(process, profile)
            for url in urls[1:]:
                open_tab(port, url)
            yield PrivateBrowser(port, process.pid)
        finally:
            _end(process)


def _announced_port(process: "subprocess.Popen[bytes]", profile: Path) -> int:
    deadline = time.monotonic() + _START_S
    while process.poll() is None and time.monotonic() < deadline:
        if match := re.search(r"DevTools listening on ws://[^/]+:(\d+)/", launch_output(profile)):
            return int(match[1])
        time.sleep(0.02)
    raise start_failure(profile)


def open_tab(port: int, url: str) -> None:
    """For all but the first site: headless Chromium takes one address on its command line."""
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=_START_S)) as connection:
        connection.request("PUT", f"/json/new?{quote(url, safe='')}")
        connection.getresponse().read()


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
