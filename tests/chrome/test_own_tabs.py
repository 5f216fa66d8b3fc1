"""The bridge's own tabs, under a window manager: only there can the focus be taken."""

import contextlib
import os
import shutil
import subprocess

import pytest
import trio

from tests.chats.browser.driver import PATIENCE_S, driving_all
from tests.rig import aside
from tests.rig.browser import Browser, virtual_display, wait_until
from tests.rig.rig import Rig

PROGRAMS = ("openbox", "xterm", "xdotool")


@pytest.mark.browser
@pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason=f"It needs {PROGRAMS}.")
async def test_the_terminal_keeps_the_keyboard(mocks, home):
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
