"""Any site can be either window, under the relay, a recipe and the history."""

from contextlib import asynccontextmanager

import pytest
import trio

from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.engine import Command, Session
from dual_bridge.store.history import History
from tests.chats.browser.driver import PATIENCE_S
from tests.conformance.variants import SITES
from tests.engine.driver import connected

# Each site is window 1 once and window 2 once.
RING = list(zip(SITES, [*SITES[1:], SITES[0]], strict=True))


@asynccontextmanager
async def bridging(rig, *names, limit=2):
    relay = {"relay.consent": True, "relay.debounce_ms": 0, "relay.max_iterations": limit}
    rig.configure({"windows": list(names), **relay})
    async with connected(rig.config()) as driver:
        with trio.fail_after(2 * PATIENCE_S):
            for window in driver.session.windows.values():
                assert await window.settled() is None
            yield driver


def stored(rig):
    with History.of(rig.config()) as history:
        return history.transcript(history.latest().id)


@pytest.mark.parametrize(("one", "two"), RING)
async def test_the_relay_runs_between_any_two_sites_and_is_stored(rig, one, two):
    first, second = rig.open(one).site, rig.open(two).site
    first.script("Apples *are* red.", "Cherries too.")
    second.script("Bananas `are` not.")
    async with bridging(rig, one, two) as bridge:
        await bridge.steer(on=True)
        await bridge.say("Begin", 1)
        await bridge.until(lambda: bridge.relay.state not in ("off", "on"))
    assert first.records.texts == ["Begin", "Bananas `are` not."]
    assert second.records.texts == ["Apples *are* red."]
    assert [(turn.site, turn.state, turn.answer.text) for turn in stored(rig).turns] == [
        (one, "completed", "Apples *are* red."),
        (two, "completed", "Bananas `are` not."),
        (one, "completed", "Cherries too."),
    ]


async def test_one_site_in_two_tabs_runs_a_recipe_in_two_conversations(rig):
    name = SITES[1]
    site = rig.open(name).site
    rig.open(name)
    async with bridging(rig, name, name, limit=10) as bridge:
        await bridge.must(
            Command(Session.run_recipe, "second-opinion", Prompt(text="Why?"), wait=False)
        )
        await bridge.until(lambda: bridge.of(events.RunStatus) and bridge.run.state != "running")
    assert (bridge.run.state, bridge.run.result) == ("done", f"{name} answer 5")
    transcript = stored(rig)
    said = {
        (site.conversation_url(each.conversation), each.answer) for each in site.records.prompts
    }
    assert {(turn.url, turn.answer.text) for turn in transcript.turns} == said
    assert len({window.url for window in transcript.conversation.windows}) == 2


def test_every_site_answers_in_one_comparison(rig):
    sites = [rig.site(name) for name in SITES]
    result = rig.run("compare", "--sites", ",".join(SITES), "--json", "Hi")
    answers = {(turn["site"], turn["text"], turn["confirmed"]) for turn in result.turns}
    assert answers == {(name, f"{name} answer 1", True) for name in SITES}
    assert [site.records.texts for site in sites] == [["Hi"]] * len(SITES)
