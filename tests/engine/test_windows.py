import math
import queue

import pytest
import trio
from filelock import FileLock

from dual_bridge.chats.chat import Placement
from dual_bridge.config.atomic import private_dir
from dual_bridge.config.load import load_config
from dual_bridge.core import events
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.turn import Exchange
from dual_bridge.engine import BridgeThread, Command, Session
from dual_bridge.engine.window import LASTING_URL_S
from tests.engine.driver import driven
from tests.engine.fake import FakeChats, Reply, make_config


async def test_the_conversation_so_far_carries_over_into_an_api(home, autojump_clock):
    earlier = Exchange(prompt="earlier", text="from the page")
    async with driven(home) as d:
        d.two.show_transcript([earlier])
        await trio.sleep(1)
        await d.say("hi", 2)
        await trio.sleep(1)
        await d.must(d.assigning(2, "ollama"))
        await d.say("go on", 2)
        await trio.sleep(1)
        await d.bridge.save_settings()
        assert "ollama" in (home / "config.toml").read_text()
        assert await d.refused(Command(Session.show_tab, 2)) == "NOT_A_TAB"
        await d.must(d.assigning(2, "chatgpt"))
        await d.say("back", 2)
        await trio.sleep(1)
    [given] = d.chats["ollama"].opened
    assert given.exchanges == (earlier, Exchange(prompt="hi", text="chatgpt answer 1"))
    assert [(t.site, t.answer.capture) for t in d.done] == [
        ("chatgpt", "network"),
        ("ollama", "api"),
        ("chatgpt", "network"),
    ]
    assert d.notices == ["CARRIED_TO_API", "BACK_FROM_API"]


async def test_a_window_is_not_given_away_in_mid_turn_or_to_an_unknown_site(home, autojump_clock):
    async with driven(home) as d:
        d.one.script(Reply(answer_s=math.inf))
        await d.say("hi")
        assert await d.refused(d.assigning(1, "ollama")) == "WINDOW_BUSY"
        assert isinstance(await d.do(d.assigning(2, "nope")), events.Error)
        assert [window.site for window in d.session.windows.values()] == ["qwen", "chatgpt"]
    assert not (home / "config.toml").exists()


async def test_tab_commands_reach_their_window(home, autojump_clock):
    async with driven(home) as d:
        await d.must(Command(Session.use_tab, 2, "other"))
        await d.must(Command(Session.show_tab, 2))
        await d.must(Command(Session.reload_tab, 2))
        await d.must(Command(Session.start_browser))
    assert d.two.calls == [("use_tab", "other"), ("show",), ("reload",)]
    assert (d.one.calls, d.chats.browser_starts) == ([], 1)


async def test_only_the_windows_asked_for_take_a_tab(home, autojump_clock):
    own = Placement(own_tab=True)
    async with driven(home, options={"only": (2,), "placement": {2: own}}) as d:
        assert await d.refused(Command(Session.set_relay, on=True)) == "NEEDS_TWO_WINDOWS"
    assert d.chats.created == [("chatgpt", own)]


async def test_a_new_limit_holds_at_once_and_the_runs_flags_are_not_saved(home, autojump_clock):
    async with driven(home, relay__debounce_ms=7) as d:
        await d.steer(on=True)
        await d.must(Command(Session.change_settings, {"relay.max_iterations": 2}))
        await d.say("go")
        await trio.sleep(10)
    assert len(d.done) == 3
    assert (home / "config.toml").read_text().split() == ["[relay]", "max_iterations", "=", "2"]


async def test_stop_does_not_wait_for_a_settings_file_that_another_bridge_holds(home):
    async with driven(home) as d:
        d.one.script(Reply(previews=("So",), answer_s=math.inf))
        await d.say("hi")
        await d.until(lambda: d.of(events.ResponseChunk))
        with FileLock(private_dir(home) / ".config.lock"):
            for changes in (
                {"relay.max_iterations": 2, "ui.bell": True},
                {"relay.max_iterations": 3},
            ):
                await d.must(Command(Session.change_settings, changes))
            d.stop()
            await d.until(lambda: d.one.stops)
            assert (d.done[0].state, d.relay.limit) == ("stopped", 3)
    saved = load_config().settings
    assert (saved.relay.max_iterations, saved.ui.bell, d.of(events.Error)) == (3, True, [])


async def test_a_setting_that_cannot_be_saved_is_reported_and_holds_for_the_run(home, monkeypatch):
    monkeypatch.setattr("dual_bridge.config.atomic._LOCK_WAIT_S", 0)
    with FileLock(private_dir(home) / ".config.lock"):
        async with driven(home) as d:
            await d.must(Command(Session.change_settings, {"relay.max_iterations": 2}))
    [error] = d.of(events.Error)
    assert (error.problem.code, d.relay.limit) == ("WRITE_FAILED", 2)


def test_the_thread_keeps_early_commands_in_order_and_ends_open_turns_on_close(home):
    chats, seen = FakeChats(), queue.Queue()
    chats["qwen"].script("one", Reply(previews=("tw",), answer_s=math.inf))
    engine = BridgeThread(make_config(home), seen.put, chats=chats.open)
    engine.send(Command(Session.send, Prompt(text="first"), (1,)))
    engine.start()
    engine.send(Command(Session.send, Prompt(text="second"), (1,)))
    while not isinstance(seen.get(timeout=60), events.ResponseChunk):
        pass
    engine.close()
    engine.send(Command(Session.announce))
    [last] = [event.turn for event in seen.queue if isinstance(event, events.ResponseDone)]
    assert (chats["qwen"].sent, last.state) == (["first", "second"], "incomplete")


async def test_another_tab_halts_a_recipe(home, autojump_clock):
    async with driven(home) as d:
        await d.must(Command(Session.run_recipe, "debate", Prompt(text="Why?"), wait=False))
        await trio.sleep(0.5)
        await d.must(Command(Session.use_tab, 2, "other"))
        await trio.sleep(100)
        assert (d.run.state, d.run.reason.code, d.two.sent) == ("halted", "CHAT_SWITCHED", [])


async def test_a_turn_whose_prompt_is_unknown_cannot_be_retried(home, autojump_clock):
    async with driven(home) as d:
        turn_id = d.one.type_in_tab("", "its answer", joined=True)
        await trio.sleep(1)
        retry = Command(Session.retry, turn_id)
        assert await d.refused(retry) == "EMPTY_PROMPT"


async def test_an_address_that_never_came_is_not_waited_for_again(home, autojump_clock):
    async with driven(home) as d:
        window, waits = d.session.windows[1], []
        for _ in range(2):
            await d.ask("hi")
            began = trio.current_time()
            assert await window.lasting_url() is None
            waits.append(trio.current_time() - began)
    assert waits == [pytest.approx(LASTING_URL_S), 0]
