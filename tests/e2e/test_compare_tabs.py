"""A comparison's tabs over its life, in a real browser."""

import trio

from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import Command, Session, SessionOptions
from tests.chats.browser.driver import PATIENCE_S
from tests.engine.driver import connected
from tests.rig import aside


async def test_a_retry_mends_a_login_and_a_closed_tab_and_a_new_comparison_reuses_the_tabs(rig):
    qwen, deepseek = rig.site("qwen"), rig.site("deepseek", access="logged-out")
    plan = Plan(("qwen", "deepseek"))

    async def ends(command, count=1):
        before = len(driver.done)
        with trio.fail_after(PATIENCE_S):
            await driver.must(command)
            await driver.until(lambda: len(driver.done) == before + count)
        turns = sorted(driver.done[before:], key=lambda turn: turn.window)
        return [turn.error.code if turn.error else turn.answer.text for turn in turns]

    def to_all(text):
        return Command(Session.send, Prompt(text=text), plan.compared)

    async with connected(rig.config(), SessionOptions.comparing(plan)) as driver:
        one, two = driver.session.windows.values()
        assert await ends(to_all("Hi"), 2) == ["qwen answer 1", "LOGIN_REQUIRED"]
        await aside(deepseek.set, access="user")
        assert await ends(Command(Session.retry_window, 2)) == ["deepseek answer 1"]

        await one.lasting_url()
        rig.browser.tabs(qwen)[0].close()
        await driver.until(lambda: one.status.problem)
        assert await ends(to_all("More"), 2) == ["TAB_NOT_FOUND", "deepseek answer 2"]
        assert await ends(Command(Session.retry_window, 1)) == ["qwen answer 2"]

        tabs = [one.status.tab.id, two.status.tab.id]
        await driver.must(Command(Session.new_conversation))
        assert await ends(to_all("Anew"), 2) == ["qwen answer 3", "deepseek answer 3"]
        assert [one.status.tab.id, two.status.tab.id] == tabs
    for site in (qwen, deepseek):
        first, second, third = (prompt.conversation for prompt in site.records.prompts)
        assert first == second != third
    await aside(rig.browser.wait_for_pages, 1)
