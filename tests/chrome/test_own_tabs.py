"""Opening and closing the bridge's own tabs."""

import contextlib
import os
import shutil
import subprocess

import pytest
import trio
from cdp import target

from dual_bridge.chats.chat import Placement, StatusChanged
from dual_bridge.chats.source import open_chats
from dual_bridge.chrome import front
from dual_bridge.chrome.connection import CdpTimeout
from dual_bridge.chrome.page import ask
from dual_bridge.chrome.selector import TabSelector
from tests.chats.browser.driver import PATIENCE_S, Driver, driving, driving_all, ending
from tests.rig import aside
from tests.rig.browser import Browser, virtual_display, wait_until
from tests.rig.rig import Rig

PROGRAMS = ("openbox", "xterm", "xdotool")
BY_LINK = pytest.mark.parametrize("by_link", [True, False])


@pytest.mark.browser
@pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason=f"It needs {PROGRAMS}.")
async def test_the_terminal_keeps_the_keyboard(mocks, home):
    """Only under a window manager can the focus be taken."""
    with virtual_display() as display, contextlib.ExitStack() as stack:
        env = {**os.environ, "DISPLAY": display}

        def start(*command):
            program = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
            stack.callback(stack.enter_context(program).kill)

        def xdotool(*words):
            run = subprocess.run(["xdotool", *words], env=env, capture_output=True, text=True)
            return run.stdout.strip()

        def focused():
            return xdotool("getwindowfocus", "getwindowname")

        start("openbox")
        rig = Rig(stack.enter_context(Browser(display)), mocks, home)
        wait_until(lambda: xdotool("getactivewindow"), "No window was ever managed.")
        start("xterm", "-T", "terminal", "-e", "cat")
        wait_until(lambda: focused() == "terminal", "The terminal never had the focus.")
        rig.site("qwen")
        async with driving_all(rig, "qwen", "qwen", own_tab=True) as chats:
            assert [(await chat.ask("Hi")).state for chat in chats] == ["completed"] * 2
            assert focused() == "terminal"


async def test_quitting_while_tabs_open_leaves_none_behind(rig):
    rig.site("qwen")
    async with driving_all(rig, *["qwen"] * 4, own_tab=True):
        with trio.fail_after(PATIENCE_S):
            await aside(wait_until, lambda: len(rig.browser.pages()) > 2, "No tab opened.")
    await aside(rig.browser.wait_for_pages, 1)


@BY_LINK
@pytest.mark.parametrize("pages", [1, 2])
async def test_quitting_before_any_tab_is_handed_over_leaves_none_behind(rig, pages, by_link):
    rig.site("qwen")
    rig.configure({"sites.qwen.opens_by_link": by_link})
    async with driving_all(rig, "qwen", "qwen", own_tab=True) as chats:
        link = chats[0].chat._link
        assert await link.changes.until(lambda: len(link.tabs) > pages, PATIENCE_S)
    await aside(rig.browser.wait_for_pages, 1)


async def test_a_tab_that_is_not_claimed_yet_is_left_alone_by_other_bridges(rig, monkeypatch):
    persons = rig.open("qwen").target_id
    take, workers = TabSelector.take, []

    def look_first(selector, tab_id, **how):
        workers.append([front.is_worker(selector.link, each) for each in (tab_id, persons)])
        take(selector, tab_id, **how)

    monkeypatch.setattr(TabSelector, "take", look_first)
    async with driving(rig, "qwen", own_tab=True) as chat:
        assert workers == [[True, False]]
        later = (await aside(rig.open, "qwen")).target_id
        await chat.until(lambda: later in [tab.id for tab in chat.chat.status.other_tabs])


async def test_a_tab_that_the_person_opens_at_the_same_moment_stays_theirs(rig, monkeypatch):
    site, click, persons = rig.site("qwen"), front._click, []

    async def person_first(*arguments):
        persons.append(await aside(rig.browser.open, site.url + "/", site))
        return await click(*arguments)

    monkeypatch.setattr(front, "_click", person_first)
    async with driving(rig, "qwen", own_tab=True) as chat:
        assert chat.chat.status.tab.id != persons[0].target_id
    await aside(rig.browser.wait_for_pages, 2)
    assert [tab.target_id for tab in rig.browser.tabs(site)] == [persons[0].target_id]


async def test_where_the_front_page_is_forbidden_each_tab_gets_a_window(rig, monkeypatch):
    monkeypatch.setattr(front, "_CLICK", "%s && false")
    rig.site("qwen")
    async with driving_all(rig, "qwen", "qwen", own_tab=True) as chats:
        assert [(await chat.ask("Hi")).state for chat in chats] == ["completed"] * 2
        await aside(rig.browser.wait_for_pages, 3)
    await aside(rig.browser.wait_for_pages, 1)


async def test_a_close_that_chrome_forgets_is_repeated(rig, monkeypatch):
    close, asked = target.close_target, []

    def forget_the_first(tab_id):
        asked.append(tab_id)
        return close(tab_id) if asked.count(tab_id) > 1 else target.get_targets()

    monkeypatch.setattr(target, "close_target", forget_the_first)
    rig.site("qwen")
    async with driving(rig, "qwen", own_tab=True):
        pass
    await aside(rig.browser.wait_for_pages, 1)


async def test_a_front_tab_that_the_person_has_taken_elsewhere_is_left_there(rig):
    rig.site("qwen")
    elsewhere = rig.site("chatgpt").url + "/"
    async with open_chats(rig.config()) as chats, trio.open_nursery() as nursery:
        link = chats.browser.link
        await Driver(chats.create("qwen", Placement(own_tab=True)), nursery).state("ready")
        (taken,) = [tab.id for tab in link.tabs.values() if front.is_front(tab)]
        await aside(rig.browser._tab(taken).go, elsewhere)
        assert await link.changes.until(lambda: link.tabs[taken].url == elsewhere, PATIENCE_S)
        await Driver(chats.create("qwen", Placement(own_tab=True)), nursery).state("ready")
        nursery.cancel_scope.cancel()
    await aside(rig.browser.wait_for_pages, 2)
    assert elsewhere in [page["url"] for page in rig.browser.pages()]


@BY_LINK
@pytest.mark.parametrize("access", ["logged-out", "logged-out-elsewhere"])
async def test_a_tab_that_lands_on_a_login_page_says_so(rig, access, by_link):
    rig.site("qwen", access=access)
    rig.configure({"sites.qwen.opens_by_link": by_link})
    async with driving_all(rig, *["qwen"] * 3, own_tab=True) as chats:
        for chat in chats:
            assert ending(await chat.ask("Hi")) == ("failed", "", "LOGIN_REQUIRED")


async def test_a_login_that_no_link_carries_is_kept_by_opening_blank_first(windowed_rig):
    rig, devtools = windowed_rig, windowed_rig.browser.devtools
    site = rig.site("qwen", login_cookie="strict")
    cookie = {"name": "strict", "value": "1", "url": site.url, "sameSite": "Strict"}
    devtools.call("Storage.setCookies", cookies=[cookie])
    async with driving(rig, "qwen", own_tab=True, state="unauthenticated"):
        pass
    rig.configure({"sites.qwen.opens_by_link": False})
    async with driving_all(rig, *["qwen"] * 3, own_tab=True) as chats:
        assert [(await chat.ask("Hi")).state for chat in chats] == ["completed"] * 3
        places = [{"targetId": chat.chat.status.tab.id} for chat in chats]
        windows = [devtools.call("Browser.getWindowForTarget", **each) for each in places]
        assert len({window["windowId"] for window in windows}) == 1


async def test_own_tabs_load_a_few_at_a_time_and_a_comparison_does_not_wait(rig, monkeypatch):
    site, slow = rig.site("qwen"), trio.Event()

    async def first_one_slow(script, *arguments):
        held = first.chat._attached
        if held and script is held.tab.script and not slow.is_set():
            raise CdpTimeout
        return await ask(script, *arguments)

    monkeypatch.setattr("dual_bridge.chats.browser.chat.LOADS_AT_ONCE", 1)
    monkeypatch.setattr("dual_bridge.chrome.tab.ask", first_one_slow)
    async with open_chats(rig.config()) as chats, trio.open_nursery() as nursery:
        first = Driver(chats.create("qwen", Placement(own_tab=True)), nursery)
        await first.until(lambda: first.chat.status.tab)
        second = Driver(chats.create("qwen", Placement(own_tab=True)), nursery)
        compared = Driver(chats.create("qwen", Placement(own_tab=True, at_once=True)), nursery)
        await compared.state("ready")
        assert (second.chat.status.queued, len(rig.browser.tabs(site))) == (True, 2)
        slow.set()
        await second.state("ready")
        assert not [each for each in first.all(StatusChanged) if each.status.problem]
        nursery.cancel_scope.cancel()
    await aside(rig.browser.wait_for_pages, 1)
