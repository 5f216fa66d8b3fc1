"""`dual-bridge` with no command."""

import sys

import pytest

from dual_bridge.config.load import load_config
from tests.bench.terminal import terminal
from tests.rig.command import Command
from tests.rig.everyday import Everyday

PROGRAM = [sys.executable, "-m", "dual_bridge"]


def test_off_a_terminal_it_prints_the_help(home):
    result = Command([], home).wait()
    assert (result.status, "Usage: dual-bridge" in result.stderr) == (2, True)


def test_it_opens_the_tabs_waits_for_the_login_and_goes_on_over_the_same_connection(rig):
    rig.site("qwen")
    claude = rig.site("claude", access="logged-out")
    with Everyday(rig.browser.port) as chrome:
        rig.configure({"windows": ["qwen", "claude"], "browser.cdp": chrome.port})
        with terminal(PROGRAM, "Press Allow in Chrome") as screen:
            chrome.cancel()
            screen.wait_for("did not allow", "check again")
            assert chrome.dialogs == 1
            chrome.allow()
            screen.press("\n")
            screen.wait_for("1 Qwen: ready", "2 Claude: The site wants a login", "check again")
            claude.set(access="user")
            rig.browser.tabs(claude)[0].go(claude.url + claude.home_path)
            screen.press("\n")
            screen.wait_for("2 Claude: ready", "ready · browser", "ready · browser")
            screen.press("Hi\r")
            screen.wait_for("claude answer 1")
        assert chrome.dialogs == 2


def test_it_checks_every_window_of_the_settings(rig):
    for name in (names := ["qwen", "chatgpt", "deepseek"]):
        rig.site(name)
    rig.configure({"windows": names})
    with terminal(PROGRAM, "Checking the windows") as screen:
        screen.wait_for("3 DeepSeek: ready", "3 for one")


def test_a_newcomer_chooses_the_sites_once_and_a_wrong_name_is_asked_again(home, monkeypatch):
    from dual_bridge.cli import first_run

    typed = iter(["qwen gpt", "claude", "claude, deepseek", "4", "3"])
    monkeypatch.setattr(first_run, "answer_to", lambda question: next(typed))
    monkeypatch.setattr(first_run, "running_browser", lambda config: None)
    monkeypatch.setattr("dual_bridge.cli.commands.tui.tui", lambda demo: sys.exit("the demo"))
    with pytest.raises(SystemExit, match="the demo"):
        first_run.guide()
    assert load_config().settings.windows == ("claude", "deepseek")
