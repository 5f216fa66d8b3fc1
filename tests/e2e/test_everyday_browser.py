"""Debugging switched on at chrome://inspect, where each connection needs the person's Allow."""

import pytest
import trio

from dual_bridge.chrome.link import Link
from dual_bridge.config.load import load_config, with_changes
from dual_bridge.config.settings import BrowserSettings
from dual_bridge.core.errors import browser as errors
from tests.rig.command import Command
from tests.rig.everyday import Everyday
from tests.tui.driver import on_asyncio, using

pytestmark = pytest.mark.filterwarnings("ignore:Press Allow")


def test_ask_waits_for_allow_and_asks_both_sites_over_one_connection(rig):
    sites = [rig.site("qwen"), rig.site("chatgpt")]
    with Everyday(rig.browser.port) as chrome:
        ask = rig.start("ask", "--cdp", chrome.port, "Hi")
        ask.wait_for_stderr("Press Allow in Chrome")
        chrome.allow()
        result = ask.wait()
    assert (result.status, chrome.dialogs, result.stderr.count("Press Allow")) == (0, 1, 1)
    assert [site.records.texts for site in sites] == [["Hi"], ["Hi"]]


def test_after_cancel_ask_says_so_and_does_not_ask_again(home):
    with Everyday() as chrome:
        chrome.cancel()
        result = Command(["ask", "--json", "--cdp", chrome.port, "Hi"], home).wait()
    assert (result.status, chrome.dialogs) == (1, 1)
    assert [turn["error"]["message"] for turn in result.turns] == [errors.NOT_ALLOWED().message] * 2


def test_the_chrome_command_explains_it_and_raises_no_dialog(home):
    with Everyday() as chrome:
        result = Command(["chrome", "--cdp", chrome.port], home).wait()
    assert (result.status, chrome.dialogs) == (0, 0)
    assert "everyday browser" in result.stdout and "press Allow" in result.stdout


async def test_neither_time_nor_a_refusal_brings_a_second_dialog(nursery, mock_clock):
    async def an_hour_passes():
        for _ in range(5):
            mock_clock.jump(720)
            await trio.to_thread.run_sync(link.address.recent_tabs)  # a round trip's worth of time

    with Everyday() as chrome:
        link = Link(BrowserSettings(cdp=chrome.port), 30)
        nursery.start_soon(link.run)
        await link.changes.until(lambda: link.awaits_approval)
        await an_hour_passes()
        assert link.awaits_approval
        chrome.cancel()
        await link.changes.until(lambda: link.problem == errors.NOT_ALLOWED())
        await an_hour_passes()
        assert (link.problem, chrome.dialogs) == (errors.NOT_ALLOWED(), 1)


@on_asyncio
async def test_the_screen_asks_again_only_at_a_key():
    with Everyday() as chrome:
        async with using(with_changes(load_config(), {"browser.cdp": chrome.port})) as person:
            await person.sees("Press Allow in Chrome")
            assert "start the browser" not in person.screen
            chrome.cancel()
            await person.sees("F9: ask Chrome again")
            assert chrome.dialogs == 1
            person.press("f9")
            await person.until(lambda: chrome.dialogs == 2)
            await person.sees("Press Allow in Chrome")
