import contextlib
import socket
import sys

import psutil
import pytest

from dual_bridge.chrome.address import Address
from dual_bridge.chrome.launch import is_root
from tests.bench.terminal import terminal
from tests.rig.command import Command


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_with_no_browser_ask_fails_at_once_and_names_the_fix(home, free_port):
    result = Command(["ask", "--json", "--cdp", free_port, "Hi"], home).wait()
    assert [turn["error"]["code"] for turn in result.turns] == ["NO_BROWSER"] * 2
    assert "dual-bridge chrome" in result.turns[0]["error"]["message"]
    assert result.status == 1


def test_a_wrong_browser_path_is_wrong_usage(home, free_port):
    result = Command(["chrome", "--cdp", free_port, "--browser", home / "none"], home).wait()
    assert (result.status, "is not a program" in result.stderr) == (2, True)


@pytest.fixture
def flags(rig):
    """For a browser that the command starts, which ends with the test."""
    flags = ["--headless", "--disable-background-networking", "--disable-component-update"]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    yield flags + ["--no-sandbox"] * is_root()
    profile = f"--user-data-dir={rig.home / 'browser-profile'}"
    for process in psutil.process_iter(["cmdline"]):
        if profile in " ".join(process.info["cmdline"] or ()):  # this test's own folder
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def test_chrome_starts_a_browser_with_both_sites_that_outlives_the_command(rig, free_port, flags):
    sites = [rig.site("qwen"), rig.site("chatgpt")]
    started = rig.run("chrome", "--cdp", free_port, *flags)
    assert (started.status, "log in to each site once" in started.stdout) == (0, True)
    assert rig.run("ask", "--cdp", free_port, "Hi").status == 0
    assert [site.records.texts for site in sites] == [["Hi"], ["Hi"]]
    rig.site("deepseek")
    again = rig.run("chrome", "--cdp", free_port, "--sites", "qwen,deepseek")
    assert "already listening" in again.stdout
    assert len(Address.parse(free_port).tab_urls()) == 3


def test_with_no_command_and_no_browser_one_key_leads_to_two_ready_windows(rig, free_port, flags):
    rig.site("qwen")
    rig.site("chatgpt")
    rig.configure({"browser.cdp": free_port, "browser.flags": flags})
    with terminal([sys.executable, "-m", "dual_bridge"], "Which? [1]") as screen:
        screen.press("\n")
        screen.wait_for("1 Qwen: ready", "2 ChatGPT: ready", "ready · browser", "ready · browser")
