"""Real keys, the real engine, a real browser and the mock sites."""

import pytest

from dual_bridge.demo import demo_config
from dual_bridge.mocks import Gate, Reply
from tests.tui.driver import on_asyncio, using

pytestmark = pytest.mark.browser


@on_asyncio
async def test_a_person_relays_between_two_tabs_and_stops_them(rig):
    qwen, chatgpt = rig.open("qwen"), rig.open("chatgpt")
    qwen.site.script("A List<T> of **two**.", Reply("Half of it", Gate(), " never comes."))
    chatgpt.site.script("-1 is no prefix here.")
    rig.configure({"relay.debounce_ms": 0})
    async with using(rig.config()) as person:
        await person.until(lambda: person.lines[0].count("ready") == 2)
        await person.opens("f2", "Answers will pass")
        person.press("y")
        await person.sees("relay on 0/10")
        person.type("-1 Привет\r")
        await person.sees("A List<T> of two.", "1 line · #2", "Half of it", "relay on 2/10")
        person.press("f4")
        await person.sees("relay stopped")
        await person.until(lambda: qwen.site.records.stops)
    assert qwen.site.records.texts == ["Привет", "-1 is no prefix here."]
    assert chatgpt.site.records.texts == ["A List<T> of **two**."]


def test_without_a_terminal_it_names_the_command_for_scripts(rig):
    result = rig.run("tui", stdin="")
    assert result.status == 2
    assert "dual-bridge ask" in result.stderr


@on_asyncio
async def test_enter_takes_the_demos_tour_to_a_merged_answer():
    with demo_config(("qwen", "chatgpt"), headless=True) as config:
        async with using(config, size=(120, 45)) as person:
            await person.until(lambda: person.lines[0].count("ready") == 2)
            await person.sees("Scripted tour", "a mock of Qwen")
            person.press("enter")
            await person.sees("SKIP LOCKED", "Mature libraries", "check the other")
            await person.opens("enter", "Answers will pass")
            await person.closes("y")
            await person.sees("It misses the double write", "Use a lease", "merge it all")
            person.press("enter")
            await person.sees("Merged answer", "Still disputed", "That was all")
