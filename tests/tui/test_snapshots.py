"""The main screens, cell by cell. UPDATE_SNAPSHOTS=1 rewrites them: read the diff."""

import os
import re
from pathlib import Path

import pytest
from rich.cells import cell_len

from dual_bridge.core.status import ChatState
from tests.engine.fake import Reply, problem
from tests.tui.driver import Chats, bridge, on_asyncio

SNAPSHOTS = Path(__file__).with_name("snapshots")
QWEN = "## 排序 🙂\n\nUse `sorted` on a List<T>:\n\n```python\nsorted(names, key=len)\n```"
CHATGPT = (
    "| way | stable |\n|---|---|\n| `sorted` | да |\n| 堆 | no |\n\n1. **Copy** it\n2. Sort it"
)


def timeless(screen):
    screen = re.sub(r"\d\d:\d\d", "12:00", screen)
    return re.sub(r" · \d+ s\b", lambda took: " " * len(took[0]), screen) + "\n"


async def matches(person, name):
    file = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        await person.pilot.pause(1)
        file.write_text(timeless(person.screen), "utf-8")
    await person.until(lambda: timeless(person.screen) == file.read_text("utf-8"))
    assert {strip.cell_length for strip in person.strips} == {person.app.size.width}
    assert all(cell_len(strip.text) == strip.cell_length for strip in person.strips)


def chats_that_answer():
    chats = Chats()
    chats["qwen"].script(Reply(QWEN, more={"reasoning": "Hm.", "model": "qwen3-max"}))
    chats["chatgpt"].set_state(ChatState.READY, title="ChatGPT", guest=True)
    chats["chatgpt"].script(CHATGPT)
    return chats


@on_asyncio
async def test_the_screens_at_80_by_24(home):
    async with bridge(home, chats_that_answer()) as person:
        await person.sends("How do I sort?", "Sort it")
        await matches(person, "chat")
        for name, key, title in [
            ("consent", "f2", "Let the two"),
            ("help", "f1", "Help"),
            ("settings", "f8", "Settings"),
            ("palette", "ctrl+p", "Commands"),
            ("history", "f7", "2 turns"),
        ]:
            await person.opens(key, title)
            await matches(person, name)
            await person.closes()


@on_asyncio
async def test_below_80_columns_the_panels_stack(home):
    chats = Chats()
    chats["chatgpt"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with bridge(home, chats, size=(60, 24)) as person:
        await person.sends("-1 Hello", "qwen answer 1")
        await matches(person, "narrow")


@pytest.mark.parametrize(("theme", "bright"), [("dark", False), ("light", True)])
@on_asyncio
async def test_a_theme_reaches_every_cell_of_an_answer(home, theme, bright):
    async with bridge(home, chats_that_answer(), ui__theme=theme) as person:
        await person.sends("How do I sort?", "Sort it")
        segments = [segment for strip in person.strips[2:18] for segment in strip]
        backgrounds = {segment.style.bgcolor.triplet for segment in segments}
        assert {sum(colour) > 380 for colour in backgrounds} == {bright}


@on_asyncio
async def test_no_color_leaves_the_terminal_its_own_colours(home, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with bridge(home, chats_that_answer()) as person:
        await person.sends("How do I sort?", "Sort it")
        styles = {segment.style for strip in person.strips for segment in strip if segment.style}
        colours = {colour for style in styles for colour in (style.color, style.bgcolor) if colour}
        assert all(colour.is_default for colour in colours)


@on_asyncio
async def test_a_tiny_terminal_is_survived(home):
    async with bridge(home, chats_that_answer()) as person:
        await person.sends("How do I sort?", "Sort it")
        for size in [(20, 8), (4, 3), (80, 24)]:
            await person.pilot.resize_terminal(*size)
        await matches(person, "chat")
