"""A conversation that another process's command holds."""

import errno
from types import SimpleNamespace

import pytest

from dual_bridge.chats.conversation_lock import holding
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from tests.engine.test_history import recorded

HI = Prompt(text="hi")


@pytest.fixture(autouse=True)
def as_another_process(monkeypatch):
    monkeypatch.setattr("dual_bridge.chats.conversation_lock.os", SimpleNamespace(getpid=lambda: 1))


async def test_it_is_not_sent_in_or_resumed_until_the_command_ends(home):
    async with recorded(home) as d:
        await d.ask("first")
        session, id_ = d.session, d.session.conversation.id
        with holding(id_):
            for call in (session.send, session.ask, session.relay):
                with pytest.raises(BridgeError, match="STILL_RUNNING"):
                    await call(HI)
            [handle] = await session.ask(Prompt(text="elsewhere"), [1], fresh=True)
            await handle.wait()
            with pytest.raises(BridgeError, match="STILL_RUNNING"):
                await session.resume(id_)
        await session.resume(id_)
        assert (await d.ask("last")).conversation_id == id_
    assert d.one.sent == ["first", "elsewhere", "last"]


async def test_the_screen_starts_in_a_new_one_instead(home):
    async with recorded(home) as d:
        id_ = (await d.ask("first")).conversation_id
    with holding(id_):
        async with recorded(home, reopen=True) as d:
            assert (await d.ask("second")).conversation_id != id_


async def test_a_full_disk_does_not_keep_a_command_out_of_its_own(home, monkeypatch):
    def no_space(path, *_text):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    async with recorded(home) as d:
        monkeypatch.setattr("pathlib.Path.write_text", no_space)
        with holding(d.session.conversation.id):
            await d.ask("first")
    assert d.one.sent == ["first"]


async def test_a_forward_does_not_leave_once_a_command_has_taken_it(home):
    async with recorded(home) as d:
        await d.steer(on=True, paused=True)
        first = await d.ask("first")
        await d.steer(paused=False, step_mode=True)
        await d.until(lambda: d.relay.held)
        await d.session.resolve_forward(d.relay.held.id)
        with holding(first.conversation_id):
            await d.until(lambda: len(d.done) == 2)
    assert (d.done[1].error.code, d.two.sent) == ("STILL_RUNNING", [])


async def test_an_api_is_told_the_turns_that_another_program_sent(home):
    async with recorded(home, windows=["ollama", "chatgpt"]) as d:
        await d.ask("first")
        async with recorded(home, reopen=True, windows=["ollama", "chatgpt"]) as other:
            await other.ask("elsewhere")
        await d.ask("second")
        await d.ask("third")
    [given] = d.chats["ollama"].opened
    assert [each.prompt for each in given.exchanges] == ["first", "elsewhere"]
    assert d.notices == ["WENT_ON_ELSEWHERE"]


async def test_a_forward_after_a_pause_follows_the_turns_that_another_program_sent(home):
    windows = ["chatgpt", "ollama"]
    async with recorded(home, windows=windows) as d:
        await d.ask("first", 2)
        await d.steer(on=True, paused=True, direction="1to2")
        await d.ask("pass this on")
        async with recorded(home, reopen=True, windows=windows) as other:
            await other.ask("elsewhere", 2)
        await d.steer(paused=False)
        await d.until(lambda: len(d.done) == 3)
    assert d.done[2].iteration == 1
    [given] = d.chats["ollama"].opened
    assert [each.prompt for each in given.exchanges] == ["first", "elsewhere"]
    assert "WENT_ON_ELSEWHERE" in d.notices
