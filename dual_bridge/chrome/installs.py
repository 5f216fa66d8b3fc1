"""Finding an installed Chromium-based browser, and a folder in which it may keep a profile."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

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
_WINDOWS_ROOTS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_FILES = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)
_FLATPAKS = (
    "com.google.Chrome",
    "org.chromium.Chromium",
    "com.microsoft.Edge",
    "com.brave.Browser",
)
_SNAP_COMMAND = re.compile(rb"/snap/bin/([\w-]+)")
_WSL_S = 10


@dataclass(frozen=True)
class Install:
    program: Path

    @property
    def is_across_wsl(self) -> bool:
        """Whether this is Windows' browser, seen from WSL."""
        return in_wsl() and self.program.suffix.lower() == ".exe"

    def own_folder(self) -> Path | None:
        """Where a browser that cannot use our data folder can write."""
        if snap := self._snap():
            return Path.home() / "snap" / snap / "common"
        if self.program.parent.parts[-3:] == ("flatpak", "exports", "bin"):
            return Path.home() / ".var/app" / self.program.name / "data"
        if self.is_across_wsl and (local := _windows_folders().get("LOCALAPPDATA")):
            return Path(local)
        return None

    def profile(self, usual: Path) -> Path:
        """The lasting profile: `usual`, unless this browser cannot use it."""
        folder = self.own_folder()
        if not folder or (self._snap() and _is_open_to_snaps(usual)):
            return usual
        return folder / "dual-bridge" / usual.name

    def spelled(self, path: Path) -> str:
        """The path as the browser knows it."""
        return (self.is_across_wsl and _output_of("wslpath", "-w", str(path))) or str(path)

    def _snap(self) -> str | None:
        if self.program.parent.parts[-2:] == ("snap", "bin"):
            return self.program.name
        try:  # Ubuntu's chromium-browser is a script that runs the snap
            with self.program.open("rb") as file:
                start = file.read(8192)
        except OSError:
            return None
        found = start.startswith(b"#!") and _SNAP_COMMAND.search(start)
        return found[1].decode() if found else None


def _is_open_to_snaps(path: Path) -> bool:
    home = Path.home()
    return home in path.parents and not path.relative_to(home).parts[0].startswith(".")


def usual_places(system: str, environ: Mapping[str, str]) -> list[Path]:
    """Where installers put a browser that is not on PATH."""
    if system == "darwin":
        folders = (Path("/Applications"), Path.home() / "Applications")
        return [f / f"{app}.app/Contents/MacOS/{app}" for app in _MAC_APPS for f in folders]
    if system == "win32":
        roots = [environ.get(name) for name in _WINDOWS_ROOTS]
        return [Path(root, file) for file in _WINDOWS_FILES for root in roots if root]
    data = Path(environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return [
        Path("/opt/google/chrome/chrome"),
        *(Path("/snap/bin", name) for name in ("chromium", "brave")),
        *(f / "flatpak/exports/bin" / app for app in _FLATPAKS for f in (data, Path("/var/lib"))),
    ]


def find_browser(path: str | None = None) -> Install:
    if path:
        if found := shutil.which(str(Path(path).expanduser())):
            return Install(Path(found))
        raise UsageError(errors.BAD_BROWSER_PATH(path=path))
    for candidate in (*_ON_PATH, *usual_places(sys.platform, os.environ)):
        if found := shutil.which(str(candidate)):
            return Install(Path(found))
    for place in usual_places("win32", _windows_folders()) if in_wsl() else ():
        if place.is_file():
            return Install(place)
    raise BridgeError(errors.BROWSER_NOT_INSTALLED())


def in_wsl() -> bool:
    return sys.platform == "linux" and "microsoft" in platform.release().lower()


def wsl_reaches_windows() -> bool:
    """Behind WSL's default NAT, 127.0.0.1 is not Windows' loopback."""
    return _output_of("wslinfo", "--networking-mode") != "nat"


def _windows_folders() -> dict[str, str]:
    """Windows' program folders, by their variables, as paths of WSL."""
    listed = _output_of("cmd.exe", "/d", "/u", "/c", "set", encoding="utf-16-le")
    pairs = (line.partition("=") for line in listed.splitlines())
    return {
        name.upper(): _output_of("wslpath", "-u", value)
        for name, _, value in pairs
        if name.upper() in _WINDOWS_ROOTS
    }


def _output_of(*command: str, encoding: str = "utf-8") -> str:
    try:
        ran = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_WSL_S, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return ran.stdout.decode(encoding, "replace").strip()
