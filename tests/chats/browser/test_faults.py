"""The browser or the tab fails in mid-turn."""

import signal

import pytest
import trio

from dual_bridge.chats.chat import Switched
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import driving, ending
from tests.rig import aside


async def half_answered(chat, tab):
    gate = Gate()
    tab.site.script(Reply("Half", gate, " and all."))
    sending = chat.begin("Hi")
    await chat.preview("Half")
    await chat.until(lambda: chat.chat.status.url)
    return sending, gate


async def test_a_browser_that_quits_ends_the_turn_and_is_found_again(private_rig):
    rig, tab = private_rig, private_rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        sending, gate = await half_answered(chat, tab)
        url = chat.chat.status.url
        await aside(rig.browser.kill)
        assert ending(await sending.outcome()) == ("incomplete", "Half", "NO_BROWSER")
        await chat.problem("NO_BROWSER")
        gate.release()
        await aside(rig.browser.start)
        await aside(rig.open, "qwen", url=url)
        await chat.state("ready")
        assert (await chat.ask("Next")).state == "completed"
        assert not chat.all(Switched)
    assert tab.site.records.texts == ["Hi", "Next"]


@pytest.mark.parametrize(
    ("fault", "code"),
    [("reload", "TAB_RELOADED"), ("close", "TAB_NOT_FOUND"), ("crash", "TAB_CRASHED")],
)
async def test_a_lost_tab_ends_the_turn_with_its_text_and_its_cause(rig, fault, code):
    rig.configure({"timeouts.resume_s": 0.5})
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        sending, _ = await half_answered(chat, tab)
        await aside(getattr(tab, fault))
        assert ending(await sending.outcome()) == ("incomplete", "Half", code)
    assert tab.site.records.texts == ["Hi"]


async def test_a_crashed_tab_waits_for_the_order_to_reload(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        tab.crash()
        await chat.problem("TAB_CRASHED")
        assert ending(await chat.ask("Hi")) == ("failed", "", "TAB_CRASHED")
        await chat.chat.reload()
        assert (await chat.ask("Hi")).state == "completed"


async def test_a_tab_that_crashed_before_attaching_is_named(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        tab.crash()
        await chat.problem("TAB_CRASHED")
    async with driving(rig, "qwen", state=None) as chat:
        await chat.problem("TAB_CRASHED")


async def test_a_frozen_tab_is_revived_on_attaching(windowed_rig):
    windowed_rig.open("qwen").freeze()
    async with driving(windowed_rig, "qwen") as chat:
        assert (await chat.ask("Hi")).state == "completed"


async def test_a_tab_frozen_in_mid_turn_finishes_it_and_takes_the_next(windowed_rig):
    tab = windowed_rig.open("qwen")
    async with driving(windowed_rig, "qwen") as chat:
        sending, gate = await half_answered(chat, tab)
        tab.freeze()
        gate.release()
        assert ending(await sending.outcome()) == ("completed", "Half and all.", None)
        assert (await chat.ask("Next")).state == "completed"


async def test_a_discarded_tab_is_followed_to_its_new_id_and_works_after_a_reload(windowed_rig):
    rig, tab = windowed_rig, windowed_rig.open("qwen")
    await aside(rig.browser.discard, tab)
    async with driving(rig, "qwen", state=None) as chat:
        await chat.problem("TAB_CRASHED")
        await chat.chat.reload()
        assert (await chat.ask("Hi")).state == "completed"


async def test_a_dialog_in_mid_turn_is_named_and_the_answer_is_whole_after_it(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        sending, gate = await half_answered(chat, tab)
        tab.alert()
        await chat.problem("TAB_BLOCKED")
        gate.release()
        tab.dismiss()
        assert ending(await sending.outcome()) == ("completed", "Half and all.", None)


async def test_stop_does_not_wait_for_a_blocked_tab_and_presses_once_it_wakes(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        sending, _ = await half_answered(chat, tab)
        tab.alert()
        await chat.problem("TAB_BLOCKED")
        await chat.stop(sending)
        tab.dismiss()
        await aside(tab.site.records.wait_for_stops)


async def test_a_second_bridge_is_told_who_holds_the_tab_and_gets_it_afterwards(rig):
    tab, gate = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", gate))
    first = rig.start("ask", "--to", "1", "A secret prompt")
    await aside(gate.wait_reached)
    async with driving(rig, "qwen", state=None) as chat:
        message = (await chat.problem("TAB_IN_USE")).problem.message
        assert f"`dual-bridge ask` (process {first.process.pid})" in message
        gate.release()
        await chat.state("ready")


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_the_persons_tab_works_on_when_the_bridge_is_killed_or_suspended(rig, fate):
    tab, gate = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", gate, " and all."), "Their answer")
    tab.type("Draft")
    bridge = rig.start("ask", "--to", "1", "Ours")
    gate.wait_reached()
    tab.wait_for("mockDraft() === 'Draft'")
    bridge.process.send_signal(getattr(signal, fate))
    gate.release()
    tab.wait_idle()
    tab.ask("")
    assert (tab.site.records.texts, tab.answers) == (
        ["Ours", "Draft"],
        ["Half and all.", "Their answer"],
    )


def test_the_page_puts_the_draft_back_by_itself_if_the_bridge_dies_before_the_click(rig):
    rig.configure({"timeouts.injection_s": 2})
    tab = rig.open("qwen", send_delay_s=60)
    tab.type("Draft")
    bridge = rig.start("ask", "--to", "1", "Ours")
    tab.wait_for("mockDraft() === 'Ours'")
    bridge.kill()
    tab.wait_for("mockDraft() === 'Draft'")
    assert tab.site.records.texts == []


async def test_a_send_whose_tab_is_given_up_just_before_the_click_fails_and_does_not_hang(rig):
    tabs = [rig.open("qwen"), rig.open("qwen")]
    async with driving(rig, "qwen") as chat:

        async def take_the_other_tab():
            attached = chat.chat._attached
            await chat.chat.use_tab(chat.chat.status.other_tabs[0].id)
            while chat.chat._attached is attached:  # to the very step in which it ends
                await trio.lowlevel.checkpoint()

        assert ending(await chat.ask("Hi", take_the_other_tab)) == (
            "failed",
            "",
            "INJECTION_FAILED",
        )
    assert tabs[0].site.records.texts == []


async def test_a_tab_closed_just_before_the_click_is_not_blamed_on_typing(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:

        async def close_it():
            tab.close()
            await chat.problem("TAB_NOT_FOUND")

        assert (await chat.ask("Hi", close_it)).error.retryable
        assert ending(await chat.ask("Hi")) == ("failed", "", "TAB_NOT_FOUND")
    assert tab.site.records.texts == []
