"""These run on the real clock, since the history is written in a thread."""

import math
import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
import trio

from dual_bridge.chats.chat import ConversationRef
from dual_bridge.core import events
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Exchange, Outcome, TurnState
from dual_bridge.engine import Command, Session
from dual_bridge.engine import history as writer
from dual_bridge.store import database
from dual_bridge.store.history import History
from tests.engine.driver import driven
from tests.engine.fake import Reply, problem

URL = "https://chat.qwen.ai/c/first"


def recorded(home, *, reopen=False, **settings):
    settings = {"history__enabled": True, "relay__debounce_ms": 0, **settings}
    return driven(home, options={"reopen": reopen}, **settings)


def stored(home):
    with History(home / "transcripts.db") as history:
        latest = history.latest()
        return history.turns(latest.id) if latest else []


def when_saving_sent(monkeypatch, action):
    save = History.save

    def intercepted(self, *turns, **more):
        if any(turn.state is TurnState.SENT for turn in turns):
            action()
        save(self, *turns, **more)

    monkeypatch.setattr(History, "save", intercepted)


async def converse(d, text, *targets):
    count = len(d.done) + (len(targets) or 1)
    await d.say(text, *targets)
    await d.until(lambda: len(d.done) == count)


async def test_the_prompt_is_on_the_disk_before_the_click(home):
    seen = []

    class Clicks(list):
        def append(self, prompt):
            seen.extend((turn.prompt.text, turn.state) for turn in stored(home))

    async with recorded(home) as d:
        d.one.sent = Clicks()
        await converse(d, "hi")
    assert seen == [("hi", "sent")]
    assert stored(home) == d.done


async def test_there_is_no_click_if_the_prompt_cannot_be_stored(home, monkeypatch):
    def disk_full():
        raise BridgeError(problem("HISTORY_FULL"))

    when_saving_sent(monkeypatch, disk_full)
    async with recorded(home) as d:
        await converse(d, "hi")
    assert (d.one.sent, d.done[0].state, d.done[0].error.code) == ([], "failed", "HISTORY_FULL")


async def test_stop_during_the_commit_neither_waits_nor_clicks(home, monkeypatch):
    writing, go_on = threading.Event(), threading.Event()
    when_saving_sent(monkeypatch, lambda: (writing.set(), go_on.wait(60)))
    async with recorded(home) as d:
        await d.say("hi")
        await trio.to_thread.run_sync(writing.wait, 60)
        d.stop()
        assert d.done[0].state == "stopped"
        await d.until(lambda: d.one.stops)
        go_on.set()
    assert (d.one.sent, [turn.state for turn in stored(home)]) == ([], ["stopped"])
    assert d.of(events.InputReturned)[0].text == "hi"


@contextmanager
def locked(home):
    with closing(sqlite3.connect(home / "transcripts.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


async def test_a_long_lock_refuses_sends_and_loses_no_turn(home, monkeypatch):
    monkeypatch.setattr(database, "BUSY_WAIT_S", 0.05)
    async with recorded(home) as d:
        await d.bridge.history.flush()
        with locked(home):
            d.one.type_in_tab("typed", "answered")
            await d.until(lambda: d.done)
            await converse(d, "refused")
            await d.bridge.history.flush()
    assert (d.one.sent, d.done[1].error.code) == ([], "HISTORY_BUSY")
    assert [error.problem.code for error in d.of(events.Error)] == ["HISTORY_BUSY"]
    assert stored(home) == d.done


async def test_a_prompt_is_filled_in_while_earlier_writes_still_wait(home):
    async with recorded(home) as d:
        await converse(d, "first")
        with locked(home), trio.fail_after(database.BUSY_WAIT_S / 2):
            [handle] = await d.session.send(Prompt(text="second"), [1])
            await d.until(lambda: handle.turn.state == "preparing")
        assert (await handle.wait()).state == "completed"


async def test_a_last_write_that_is_given_up_is_reported(home, monkeypatch):
    monkeypatch.setattr(writer, "LAST_WRITE_S", 0)
    with ExitStack() as stack:
        async with recorded(home) as d:
            await d.bridge.history.flush()
            stack.enter_context(locked(home))
            d.one.type_in_tab("typed", "answered")
            await d.until(lambda: d.done)
    assert [error.problem.code for error in d.of(events.Error)] == ["HISTORY_BUSY"]


async def test_the_text_so_far_is_stored_while_the_stream_pauses(home):
    async with recorded(home) as d:
        d.one.script(Reply(previews=("So", "So far"), answer_s=math.inf))
        await d.say("hi")
        with trio.fail_after(60):
            while [turn.answer.text for turn in stored(home)] != ["So far"]:  # noqa: ASYNC110
                await trio.sleep(0.05)
        assert d.done == []


async def test_no_history_makes_no_file(home):
    async with driven(home, options={"reopen": True}) as d:
        await converse(d, "hi")
    assert not (home / "transcripts.db").exists()


async def test_an_address_that_comes_after_the_answer_is_stored(home):
    async with recorded(home) as d:
        await converse(d, "hi")
        d.one.set_state(ChatState.READY, url=URL)
        assert await d.session.windows[1].lasting_url() == URL
    assert stored(home)[0].url == URL


async def test_reopening_leaves_the_tabs_and_resuming_takes_them_back(home):
    async with recorded(home) as d:
        d.one.set_state(ChatState.READY, url=URL)
        await converse(d, "hi", 1, 2)
    first = d.done[0].conversation_id
    async with recorded(home, reopen=True) as d:
        assert d.of(events.ConversationOpened)[-1].conversation_id == first
        await d.must(Command(Session.new_conversation))
        await converse(d, "elsewhere")
        await d.must(Command(Session.resume, first))
        await converse(d, "back")
    said = (Exchange(prompt="hi", text="qwen answer 1"),)
    assert (d.one.opened, d.two.opened) == ([None, ConversationRef(URL, said)], [None, None])
    assert d.notices == ["NO_ADDRESS"]
    assert [turn.prompt.text for turn in stored(home)] == ["hi", "hi", "back"]


@pytest.mark.parametrize("obstacle", ["stop", "gone"])
async def test_a_stored_relay_does_not_go_on_after_stop_or_without_its_chats(home, obstacle):
    async with recorded(home) as d:
        await d.must(Command(Session.change_settings, {"relay.consent": True}))
        d.one.set_state(ChatState.READY, url=URL)
        await converse(d, "hi")
        d.one.open_fails = problem("CONVERSATION_GONE") if obstacle == "gone" else None
        await d.send(Command(Session.relay_from_answers, d.done[0].conversation_id))
        if obstacle == "stop":
            d.stop()
        await d.until(lambda: d.of(events.Error))
    code = {"stop": "STOPPED", "gone": "CONVERSATION_GONE"}[obstacle]
    assert (d.of(events.Error)[0].problem.code, d.two.sent) == (code, [])


async def test_a_conversation_that_is_gone_is_named_and_the_other_resumes(home):
    async with recorded(home) as d:
        d.one.set_state(ChatState.READY, url=URL)
        await converse(d, "hi")
        d.one.open_fails = problem("CONVERSATION_GONE")
        reply = await d.do(Command(Session.resume, d.done[0].conversation_id))
    assert (reply.problem.code, reply.window, d.two.opened) == ("CONVERSATION_GONE", 1, [None])


async def test_a_failed_turn_of_an_earlier_start_can_be_retried(home):
    async with recorded(home) as d:
        d.one.script("hello", Reply(before_click=problem("INJECTION_FAILED")))
        await converse(d, "first")
        await converse(d, "hi")
    failed = d.done[1]
    async with recorded(home, reopen=True) as d:
        await d.must(Command(Session.retry, failed.id))
        await d.until(lambda: d.done)
        assert await d.refused(Command(Session.retry, "x")) == "NO_SUCH_TURN"
    assert [(t.prompt.text, t.state) for t in stored(home)] == [
        ("first", "completed"),
        ("hi", "failed"),
        ("hi", "completed"),
    ]


@pytest.mark.parametrize(
    ("start", "sent_after"),
    [
        (Command(Session.set_relay, on=True), 1),
        (Command(Session.run_recipe, "revise", Prompt(text="go"), wait=False), 2),
    ],
    ids=["relay", "recipe"],
)
async def test_what_a_quit_cut_off_is_carried_on_with_nothing_sent_twice(home, start, sent_after):
    async with recorded(home) as d:
        d.two.script(Reply(previews=("Half",), answer_s=math.inf))
        await d.must(start)
        d.two.set_state(ChatState.READY, url="https://chatgpt.com/c/first")
        if not d.of(events.RunStatus):
            await d.say("go")
        await d.until(lambda: d.of(events.ResponseChunk))
    async with recorded(home, reopen=True, relay__max_iterations=1 + sent_after) as d:
        assert d.relay.state == "off"
        d.two.on_page = Outcome(state=TurnState.COMPLETED, text="Half and half", capture="dom")
        await d.must(Command(Session.carry_on))
        await d.until(lambda: len(d.done) == sent_after)
    assert d.two.opened == [ConversationRef("https://chatgpt.com/c/first")]
    assert "Half and half" in d.one.sent[0]
    assert [(t.iteration, t.state) for t in stored(home)] == [
        (n, "completed") for n in range(2 + sent_after)
    ]


async def crash_image(d, home):
    """A home that holds what killing the bridge now would leave."""
    await d.bridge.history.flush()
    shutil.copytree(home, home / "crashed", ignore=shutil.ignore_patterns("*-writers"))
    return home / "crashed"


@pytest.mark.parametrize("killed", [False, True], ids=["quit", "killed"])
async def test_answers_that_waited_out_the_debounce_are_carried_on(home, killed):
    async with recorded(home, relay__debounce_ms=600_000) as d:
        await d.steer(on=True)
        await converse(d, "go", 1, 2)
        left = await crash_image(d, home) if killed else home
    async with recorded(left, reopen=True, relay__max_iterations=2) as d:
        assert (d.relay.state, d.relay.can_carry_on) == ("off", True)
        await d.must(Command(Session.carry_on))
        await d.until(lambda: len(d.done) == 2)
    assert (d.one.sent, d.two.sent) == (["chatgpt answer 1"], ["qwen answer 1"])
    async with recorded(left, reopen=True) as d:
        assert not d.relay.can_carry_on


async def test_a_held_forward_is_held_again_after_two_restarts(home):
    async with recorded(home) as d:
        await d.steer(on=True, step_mode=True, direction="1to2")
        await converse(d, "go")
    async with recorded(home, reopen=True):
        pass
    with History(home / "transcripts.db") as history:
        assert history.transcript(d.done[0].conversation_id).runs == []
    async with recorded(home, reopen=True) as d:
        await d.must(Command(Session.carry_on))
        assert (d.relay.held.text, d.relay.direction) == ("qwen answer 1", "1to2")


@pytest.mark.parametrize("how", ["stop", "off", "skip"])
async def test_a_forward_that_the_person_dropped_is_not_offered(home, how):
    async with recorded(home) as d:
        await d.steer(on=True, step_mode=True)
        await converse(d, "go")
        await d.bridge.history.flush()
        dropping = {
            "stop": Command(Session.stop),
            "off": Command(Session.set_relay, on=False),
            "skip": Command(Session.resolve_forward, d.relay.held.id, skip=True),
        }
        await d.must(dropping[how])
    async with recorded(home, reopen=True) as d:
        assert not d.relay.can_carry_on


async def test_the_forward_of_a_bridge_that_still_runs_is_not_offered(home):
    async with recorded(home, relay__debounce_ms=600_000) as first:
        await first.steer(on=True)
        await converse(first, "go")
        await first.bridge.history.flush()
        async with recorded(home, reopen=True) as second:
            assert not second.relay.can_carry_on


async def test_a_forward_that_a_quit_caught_before_its_click_is_carried_on(home):
    async with recorded(home) as d:
        d.two.script(Reply(fill_s=math.inf))
        await d.steer(on=True)
        await d.say("go")
        await d.until(lambda: len(d.of(events.PromptObserved)) == 2)
    async with recorded(home, reopen=True, relay__max_iterations=1) as d:
        await d.must(Command(Session.carry_on))
        await d.until(lambda: d.done)
    assert d.two.sent == ["qwen answer 1"]


@pytest.mark.parametrize(
    ("shown", "ends"),
    [
        ("ping", [("relay", "completed")]),
        ("another", [("relay", "incomplete"), ("user-chat-tab", "completed")]),
    ],
)
async def test_an_answer_that_outlives_a_restart_ends_its_own_turn(home, shown, ends):
    async with recorded(home) as d:
        d.one.script("*ping*")
        d.two.script(Reply(previews=("Half",), answer_s=math.inf))
        await d.must(Command(Session.set_relay, on=True))
        await d.say("go")
        await d.until(lambda: d.of(events.ResponseChunk))
    async with recorded(home, reopen=True) as d:
        d.two.type_in_tab(shown, "Half and half", joined=True)
        await d.until(lambda: d.session.windows[2].context.exchanges())
        assert (d.relay.state, d.one.attempts) == ("off", 0)
        if shown == "ping":
            await d.must(Command(Session.carry_on))
            await d.until(lambda: d.one.sent)
            assert d.one.sent[0] == "Half and half"
    second = [turn for turn in stored(home) if turn.window == 2 and turn.iteration < 2]
    assert [(turn.source, turn.state) for turn in second] == ends
    assert second[-1].answer.text == "Half and half"


@pytest.mark.parametrize("person_picks_one", [False, True])
async def test_a_new_chat_that_a_tab_missed_starts_before_its_next_message(home, person_picks_one):
    async with driven(home) as d:
        d.one.set_state(ChatState.ERROR, problem("TAB_CRASHED"), url=URL)
        assert await d.refused(Command(Session.new_conversation)) == "TAB_CRASHED"
        d.one.set_state(ChatState.READY)
        if person_picks_one:
            d.one.switch("https://chat.qwen.ai/c/other", [Exchange(prompt="a", text="b")])
            await d.until(lambda: d.of(events.TabTranscript))
        for prompt in ("one", "two"):
            assert (await d.ask(prompt)).url != URL
    assert d.one.opened == ([] if person_picks_one else [None])
