"""Starting a Chromium-based browser with a debugging port."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.installs import Install, find_browser
from dual_bridge.config.atomic import private_dir
from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError

_FIRST_RUN = ("--no-first-run", "--no-default-browser-check")
# Started from an elevated terminal, Chrome and Edge would start themselves anew and exit.
_NO_RELAUNCH = ("--do-not-de-elevate", "--edge-skip-compat-layer-relaunch")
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


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def start_browser(
    browser: Install,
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
    private_dir(profile)
    command = [
        str(browser.program),
        f"--remote-debugging-port={port}",
        f"--user-data-dir={browser.spelled(profile)}",  # without it Chrome ignores the port
        *_FIRST_RUN,
        *(_NO_RELAUNCH if sys.platform == "win32" or browser.is_across_wsl else ()),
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
    parent = (own := browser.own_folder()) and private_dir(own)
    with tempfile.TemporaryDirectory(
        prefix="dual-bridge-", dir=parent, ignore_cleanup_errors=True
    ) as folder:
        profile = Path(folder)
        process = start_browser(browser, profile, port, urls[:1] or ["about:blank"], flags, env)
        try:
            port = _announced_port(process, profile)
            for url in urls[1:]:  # headless Chromium takes one address on its command line
                Address.parse(port).open_tab(url)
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


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
