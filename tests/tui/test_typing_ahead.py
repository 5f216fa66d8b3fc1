"""Keys that come while a dialog cannot take them."""

import threading

import pytest

from dual_bridge.config.context import Context
from tests.tui.driver import bridge, on_asyncio


class SlowDisk:
    def __init__(self):
        self.asked, self.answers = threading.Event(), threading.Event()

    def slowed(self, read):
        def slowly(*args):
            self.asked.set()
            self.answers.wait(60)
            return read(*args)

        return slowly


@pytest.fixture
def disk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Notes")
    disk = SlowDisk()
    monkeypatch.setattr(Context, "add", disk.slowed(Context.add))
    return disk


async def attaches(person, disk, name, meanwhile):
    await person.opens("ctrl+o", "Attach a file")
    person.type(f"{name}\r")
    await person.until(disk.asked.is_set)
    person.type(meanwhile)
    await person.pilot.pause()


@on_asyncio
async def test_what_is_typed_while_a_file_is_checked_reaches_the_input(home, disk):
    async with bridge(home) as person:
        await attaches(person, disk, "notes.txt", "-1 see\rand")
        person.paste(" more")
        disk.answers.set()
        await person.until(lambda: person.input == "and more" and person.chats["qwen"].sent)
        assert person.chats["qwen"].sent == ["see\n\nnotes.txt:\n```txt\nNotes\n```"]


@on_asyncio
async def test_after_a_refused_file_it_stays_in_the_dialog_and_nothing_is_sent(home, disk):
    async with bridge(home) as person:
        await attaches(person, disk, "missing", " see\r")
        disk.answers.set()
        await person.until(lambda: person.app.screen.field.value == "missing see")
        await person.until(lambda: person.app.screen.remark.display)
        assert person.chats["qwen"].sent == []


@pytest.mark.parametrize("key", ["f4", "escape", "ctrl+c"])
@on_asyncio
async def test_stop_and_escape_wait_for_no_file_and_call_off_an_enter_that_waits(home, disk, key):
    async with bridge(home) as person:
        await attaches(person, disk, "notes.txt", "see\r")
        person.press(key)
        await person.until(lambda: "stopped" in person.screen or person.input)
        disk.answers.set()
        await person.until(lambda: person.app.screen is person.app.main)
        person.type(" this")
        await person.until(lambda: person.input == "see this")
        assert person.chats["qwen"].sent == []


@on_asyncio
async def test_one_burst_opens_the_dialog_names_the_file_and_goes_on_writing(home, disk):
    disk.answers.set()
    async with bridge(home) as person:
        person.type("a\x0fnx\x7fo\t\rbc")
        await person.until(lambda: person.input == "abc")
        assert [file.name for file in person.app.main.composer.files] == ["notes.txt"]
