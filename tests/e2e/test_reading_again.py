"""Reading a turn again gives its own whole answer, or none."""

import contextlib

import pytest

from dual_bridge.core import events
from dual_bridge.engine import Command, Session, SessionOptions
from dual_bridge.mocks import Cut, Reply
from tests.engine.driver import connected
from tests.rig import aside


@contextlib.asynccontextmanager
async def bridge(rig):
    async with connected(rig.config(), SessionOptions(only=(1,), reopen=True)) as d:
        assert await d.session.windows[1].settled() is None
        yield d


async def ask(d, prompt):
    count = len(d.done)
    await d.say(prompt)
    await d.until(lambda: len(d.done) > count)
    return d.done[-1]


def reread(turn):
    return Command(Session.reread, turn.id)


async def test_a_repeated_prompt_that_never_arrived_does_not_get_the_earlier_answer(rig):
    tab = rig.open("qwen")
    async with bridge(rig) as d:
        assert (await ask(d, "Go on")).answer.text == "qwen answer 1"
        await aside(tab.site.set, swallow_clicks=1)
        await d.must(Command(Session.change_settings, {"timeouts.injection_s": 2}))
        lost = await ask(d, "Go on")
        assert (lost.state, await d.refused(reread(lost))) == ("uncertain", "ANSWER_NOT_FOUND")
    async with bridge(rig) as d:
        assert await d.refused(reread(lost)) == "ANSWER_NOT_FOUND"


async def test_a_repeated_prompt_that_did_arrive_gets_its_own_answer(rig):
    rig.configure({"timeouts.resume_s": 0.2})
    tab = rig.open("qwen")
    tab.site.script("Yes, one.", Reply("Yes,", Cut(), " two."))
    async with bridge(rig) as d:
        await ask(d, "Go on")
        cut = await ask(d, "Go on")
        await d.must(Command(Session.reload_tab, 1))
        await d.must(reread(cut))
        assert d.of(events.TurnAmended)[-1].turn.answer.text == "Yes, two."


@pytest.mark.parametrize("stream", ["usual", "unknown"])
async def test_a_cut_answer_is_not_made_whole_by_the_pages_done_marker(rig, stream):
    done = ".response-message-footer [aria-label=Copy]"  # this page shows it under a cut answer too
    rig.configure({"timeouts.resume_s": 0.2, "sites.qwen.done": done})
    tab = rig.open("qwen", stream=stream)
    tab.site.script(Reply("Half an ans", Cut()))
    async with bridge(rig) as d:
        cut = await ask(d, "Hi")
        await aside(tab.wait_idle)
        assert (cut.state, await d.refused(reread(cut))) == ("incomplete", "UNCONFIRMED")
