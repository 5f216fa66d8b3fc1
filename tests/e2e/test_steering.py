"""A steered relay in real tabs. What the sites' servers saw is the judge."""

import pytest

from dual_bridge.core import events
from dual_bridge.engine import Command, Session
from dual_bridge.mocks import Cut, Reply
from tests.engine.driver import connected

pytestmark = pytest.mark.browser


async def test_edits_notes_and_an_accepted_answer_arrive_as_the_panel_shows_them(rig):
    qwen, chatgpt = rig.open("qwen"), rig.open("chatgpt")
    qwen.site.script("First.", "Last.")
    chatgpt.site.script(Reply("Half an ans", Cut()))
    rig.configure(
        {
            "relay.consent": True,
            "relay.debounce_ms": 0,
            "relay.max_iterations": 2,
            "timeouts.resume_s": 0.2,
        }
    )
    async with connected(rig.config()) as d:
        for window in d.session.windows.values():
            assert await window.settled() is None
        await d.steer(on=True, step_mode=True)
        await d.say("Begin.")
        await d.until(lambda: d.relay.held)
        await d.must(Command(Session.add_note, "Be brief.", (2,)))
        await d.must(Command(Session.resolve_forward, d.relay.held.id, text="Edited."))
        await d.steer(step_mode=False)
        await d.until(lambda: d.relay.state == "paused")
        assert qwen.site.records.texts == ["Begin."]
        await d.must(Command(Session.accept, d.done[-1].id))
        await d.until(lambda: d.relay.state == "ended")

    [noted] = chatgpt.site.records.texts
    assert noted.startswith("Edited.\n")
    assert noted.endswith("\nBe brief.")
    assert qwen.site.records.texts == ["Begin.", "Half an ans"]
    shown = [event.turn.prompt.text for event in d.of(events.PromptObserved)]
    assert shown == ["Begin.", noted, "Half an ans"]
