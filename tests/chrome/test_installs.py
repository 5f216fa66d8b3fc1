"""Finding the browser's program, and starting it on a profile that it can use."""

import os
import platform
import sys
from pathlib import Path

import pytest

from dual_bridge.chrome import installs
from dual_bridge.chrome.dedicated import start_dedicated
from dual_bridge.chrome.installs import Install, find_browser, usual_places
from dual_bridge.chrome.launch import launch_output, start_browser
from dual_bridge.config.load import load_config, with_changes
from dual_bridge.core.phrase import BridgeError

ECHO = 'printf "%s\\n" "$@"'


def script(path, body=ECHO):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A home folder, on a machine with no browser outside it."""
    places = installs.usual_places
    monkeypatch.setattr(
        installs, "usual_places", lambda *a: [p for p in places(*a) if tmp_path in p.parents]
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in ("DUAL_BRIDGE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def flags_given(profile, /, failure="did not open its debugging port", **settings):
    """What a browser that never listens was started with."""
    changes = {f"browser.{key}": value for key, value in settings.items()}
    changes |= {"browser.cdp": 1, "timeouts.connect_s": 0.01}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dual_bridge.chrome.dedicated.running_browser", lambda config: None)
        patch.setattr("dual_bridge.chrome.dedicated.start_browser", started_and_ended)
        with pytest.raises(BridgeError, match=failure):
            start_dedicated(with_changes(load_config(), changes))
    return launch_output(profile).splitlines() if profile.exists() else None


def started_and_ended(*arguments, **more):
    (process := start_browser(*arguments, **more)).wait()
    return process


def test_macos_and_windows_have_places_for_all_four_browsers():
    mac = [place.name for place in usual_places("darwin", {})]
    windows = [place.name for place in usual_places("win32", {"PROGRAMFILES": "C:/Programs"})]
    assert set(mac) == {"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"}
    assert windows == ["chrome.exe", "chrome.exe", "msedge.exe", "brave.exe"]


@pytest.mark.parametrize(
    ("program", "body", "folder"),
    [
        ("bin/brave-browser", ECHO, ".local/share"),
        ("bin/chromium-browser", f"{ECHO} # exec /snap/bin/chromium", "snap/chromium/common"),
        (
            ".local/share/flatpak/exports/bin/com.google.Chrome",
            ECHO,
            ".var/app/com.google.Chrome/data",
        ),
    ],
)
def test_each_kind_of_install_is_found_and_gets_a_profile_it_may_use(user, program, body, folder):
    script(user / program, body)
    profile = user / folder / "dual-bridge/browser-profile"
    assert f"--user-data-dir={profile}" in flags_given(profile)


def test_a_snap_keeps_a_profile_that_it_could_use_all_along(user):
    snap, usual = Install(Path("/snap/bin/brave")), user / "bridge/browser-profile"
    assert snap.profile(usual) == usual
    assert snap.profile(Path("/srv/p")) == user / "snap/brave/common/dual-bridge/p"


@pytest.mark.parametrize(
    ("setting", "folder"), [("~/my profile", "my profile"), ("work", ".config/dual-bridge/work")]
)
def test_the_profile_can_be_set(user, setting, folder):
    script(user / "bin/chromium")
    assert f"--user-data-dir={user / folder}" in flags_given(user / folder, profile=setting)


@pytest.fixture
def wsl(user, monkeypatch):
    """Its drive C: is a folder here."""
    monkeypatch.setattr(platform, "release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    variables = "LOCALAPPDATA=C:\\Users\\Юля\\Local\r\nProgramFiles=C:\\Program Files\r\n"
    (user / "set").write_text(variables, "utf-16-le", newline="")
    script(user / "bin/cmd.exe", f"/bin/cat '{user}/set'")
    script(user / "bin/wslinfo", "echo mirrored")
    to_wsl, to_windows = rf"s|^C:|{user}/c|; s|\\|/|g", rf"s|^{user}/c|C:|; s|/|\\|g"
    script(
        user / "bin/wslpath",
        f"""[ $1 = -u ] && e='{to_wsl}' || e='{to_windows}'; printf %s "$2" | /bin/sed "$e" """,
    )
    script(user / "c/Program Files/Google/Chrome/Application/chrome.exe")
    return user


def test_from_wsl_the_browser_of_windows_gets_a_windows_path(wsl):
    flags = flags_given(wsl / "c/Users/Юля/Local/dual-bridge/browser-profile")
    assert "--user-data-dir=C:\\Users\\Юля\\Local\\dual-bridge\\browser-profile" in flags
    assert "--do-not-de-elevate" in flags


def test_wsl_behind_nat_is_told_what_to_change(wsl):
    script(wsl / "bin/wslinfo", "echo nat")
    profile = wsl / "c/Users/Юля/Local/dual-bridge/browser-profile"
    assert flags_given(profile, failure="networkingMode=mirrored") is None


def test_a_browser_inside_wsl_comes_first(wsl):
    program = script(wsl / "bin/chromium")
    assert find_browser() == Install(program)


def test_on_windows_an_elevated_browser_is_kept_from_relaunching(tmp_path, monkeypatch):
    browser = Install(script(tmp_path / "chrome"))
    monkeypatch.setattr(sys, "platform", "win32")
    started_and_ended(browser, tmp_path, 0, [])
    flags = {"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"}
    assert flags <= set(launch_output(tmp_path).split())


def test_a_browser_that_we_start_inherits_no_key(tmp_path, monkeypatch):
    browser = Install(script(tmp_path / "browser", "env"))
    for name in ("OPENAI_API_KEY", "DUAL_BRIDGE_TOKEN", "ODDLY_NAMED"):
        monkeypatch.setenv(name, "planted")
    started_and_ended(browser, tmp_path, 0, [], withheld=["ODDLY_NAMED"])
    assert f"PATH={os.environ['PATH']}" in launch_output(tmp_path)
    assert "planted" not in launch_output(tmp_path)
