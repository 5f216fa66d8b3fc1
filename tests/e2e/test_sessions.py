"""Several sessions of one bridge, in a real browser."""

import trio

from dual_bridge.chats.chat import Placement
from dual_bridge.core import events
from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import SessionOptions, open_session
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import PATIENCE_S
from tests.engine.driver import connected
from tests.rig import aside


async def test_beside_a_held_tab_a_session_opens_its_own_and_waits_for_the_sites_limit(rig):
    site, gate = rig.open("qwen").site, Gate()
    site.script(Reply("First", gate, " answer"))
    rig.configure({"browser.turns_per_site": 1})
    beside = SessionOptions(["qwen"], placement=Placement(or_own_tab=True))
    with trio.fail_after(2 * PATIENCE_S):
        async with connected(rig.config(), SessionOptions(["qwen"])) as d:
            [first] = await d.session.ask(Prompt(text="One"))
            await aside(gate.wait_reached)
            async with open_session(d.bridge, beside, d.events.append) as other:
                [stopped] = await other.ask(Prompt(text="Never"))
                await d.until(lambda: "WAITING_FOR_SITE" in d.notices)
                other.stop()
                assert (stopped.turn.state, stopped.sent) == ("stopped", False)

                [second] = await other.ask(Prompt(text="Two"))
                await d.until(lambda: d.notices.count("WAITING_FOR_SITE") == 2)
                comparing = SessionOptions.comparing(Plan(("qwen",)))
                async with open_session(d.bridge, comparing) as grid:
                    [compared] = await grid.ask(Prompt(text="At once"))
                    assert (await compared.wait()).state == "completed"
                gate.release()
                assert (await second.wait()).state == first.turn.state == "completed"
    assert (site.records.texts, d.of(events.Notice)[0].note.code) == (
        ["One", "At once", "Two"],
        "OWN_TAB",
    )
    assert len({prompt.conversation for prompt in site.records.prompts}) == 3
    await aside(rig.browser.wait_for_pages, 2)


async def test_a_tab_loads_the_turns_that_another_session_sent_before_it_sends(rig):
    tab = rig.open("qwen")
    beside = SessionOptions(["qwen"], placement=Placement(own_tab=True))
    with trio.fail_after(2 * PATIENCE_S):
        async with connected(rig.config(), SessionOptions(["qwen"])) as d:
            first = await d.ask("One")
            await d.session.windows[1].lasting_url()
            async with open_session(d.bridge, beside) as other:
                await other.resume(first.conversation_id)
                await (await other.ask(Prompt(text="Elsewhere")))[0].wait()
            assert (await d.ask("Two")).state == "completed"
            assert "Elsewhere" in await aside(tab.evaluate, "document.body.innerText")
    assert d.notices == ["WENT_ON_ELSEWHERE"]
    assert len({prompt.conversation for prompt in tab.site.records.prompts}) == 1
