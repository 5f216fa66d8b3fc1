"""Roles, a discussion and a council on the main screen."""

from dual_bridge.core.roles import PRESETS
from dual_bridge.tui.words import ROLES
from tests.engine.fake import Reply
from tests.engine.test_council import member
from tests.tui.driver import Chats, bridge, on_asyncio

SITES = ["qwen", "chatgpt", "claude"]
AGREED = {"relay__consent": True}


def test_every_preset_can_be_picked():
    assert list(ROLES) == list(PRESETS)


@on_asyncio
async def test_a_role_is_picked_or_typed(home):
    async with bridge(home, relay__max_iterations=1, **AGREED) as person:
        await person.opens("alt+r", "Roles in the relay")
        await person.opens("enter", "The role of 1 Qwen")
        person.type("crit")
        await person.opens("enter", "Roles in the relay")
        await person.opens("enter", "The role of 2 ChatGPT")
        person.type("Be a pirate")
        await person.opens("enter", "Roles in the relay")
        await person.closes()
        person.press("f2")
        await person.sees("relay on", "critic")
        await person.sends("-1 A haiku", "relay ended")
        assert "critic. Find" in person.chats["qwen"].sent[0]
        assert "Be a pirate\n\nThe person asked:\nA haiku" in person.chats["chatgpt"].sent[0]


@on_asyncio
async def test_three_chats_discuss_in_the_timeline_after_consent(home):
    async with bridge(home, size=(100, 45), windows=SITES, relay__max_iterations=3) as person:
        await person.opens("f2", "Let the chats talk?")
        await person.closes("y")
        await person.sees("discussion on 0/3")
        await person.sends("Tabs or spaces?", "discussion ended")
        await person.sees("qwen answer 2")
        for text in ("qwen answer 1", "chatgpt answer 1", "claude answer 1", "qwen answer 2"):
            assert person.screen.count(text) == 1
        assert "from ChatGPT, Claude" in person.screen
        assert person.screen.count("Tabs or spaces?") == 1
    async with bridge(home, size=(120, 24)) as person:
        await person.opens("f7", "Qwen, ChatGPT, Claude · relay")
        person.press("ctrl+r")
        await person.sees("without Claude", "--sites qwen,chatgpt,claude")


@on_asyncio
async def test_an_interrupted_discussion_goes_on_where_it_was(home):
    settings = {"windows": SITES, "relay__max_iterations": 3, **AGREED}
    chats = Chats()
    chats["chatgpt"].script("second thoughts")
    async with bridge(home, chats, **settings) as person:
        person.press("ctrl+f", "f2")
        await person.sees("discussion on")
        person.paste("Tabs?")
        await person.opens("enter", "Forward to 2")
        person.press("enter")
        await person.sees("Forward to 3")
    async with bridge(home, **settings) as person:
        await person.sees("discussion interrupted 1/3")
        await person.opens("f5", "Forward to 3")
        person.press("enter")
        await person.until(lambda: person.chats["claude"].sent)
        [prompt] = person.chats["claude"].sent
        assert [prompt.count(t) for t in ("Tabs?", "qwen answer 1", "second thoughts")] == [1] * 3


@on_asyncio
async def test_the_picker_runs_a_council_of_all_the_windows(home):
    chats = Chats()
    for number, site in enumerate(SITES, 1):
        chats[site].default = lambda prompt, n=number: Reply(member(n)(prompt).text)
    async with bridge(home, chats, windows=SITES, **AGREED) as person:
        person.paste("Why?")
        await person.opens("f6", "council")
        person.type("council")
        await person.opens("enter", "The question or task")
        person.press("enter")
        await person.sees("The result of council", "result 1", "claude (3)")
