"""The documented Python API, on scripted chats and, for its examples, in a browser."""

import asyncio
import math
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import anyio
import pytest

import dual_bridge
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Outcome, TurnState, contract_line
from dual_bridge.engine import Window
from tests.engine.fake import FakeChats, Reply, problem

MANUAL = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
PRINTED = [
    r"qwen qwen answer 1\nchatgpt chatgpt answer 1\nqwen answer 2\n",
    r"(\w+ \d+\n)*completed 13\n.*limit.*\n(?s:.*)answer \d+\nchatgpt answer \d+\n"
    r"Name this function completed\nsorting\n",
    r"\['qwen answer 1', 'chatgpt answer 1'\]\n",
]


@pytest.fixture
def chats(monkeypatch):
    fake = FakeChats()
    monkeypatch.setattr("dual_bridge.chats.source.open_chats", fake.open)
    monkeypatch.setattr("dual_bridge.engine.window.LASTING_URL_S", 0)
    return fake


def hang(chat):
    """Its next answer never ends. The event is set once that prompt is sent."""
    chat.script(Reply(previews=("So far",), answer_s=math.inf))
    clicked = threading.Event()

    class Announcing(list):
        def append(self, moment):
            clicked.set()

    chat.sent_at = Announcing()
    return clicked


@pytest.mark.browser
@pytest.mark.parametrize(
    ("example", "printed"), list(zip(EXAMPLES, PRINTED, strict=True)), ids="123"
)
def test_the_manuals_examples_run_in_tabs_of_their_own(rig, capsys, example, printed):
    rig.site("qwen"), rig.site("chatgpt")
    exec(example, {})
    assert re.fullmatch(printed, out := capsys.readouterr().out), out


def test_a_stream_gives_the_previews_and_then_the_ended_turn(chats):
    chats["qwen"].script(Reply("Hello", previews=("Hel",), answer_s=math.inf))
    with dual_bridge.connect() as bridge, bridge.session(["qwen"]) as session:
        stream = session.stream("Hi")
        assert next(turn.state for turn in stream if turn.text == "Hel") == "generating"
        session.stop()
        assert [(turn.state, turn.text) for turn in stream][-1] == ("stopped", "Hel")


def test_importing_loads_nothing_and_using_changes_no_logging_or_signals():
    program = """
import logging, signal, sys
def state():
    return signal.getsignal(signal.SIGINT), logging.root.handlers[:], logging.root.level
before, loaded = state(), set(sys.modules)
import dual_bridge
assert set(sys.modules) - loaded == {"dual_bridge"}
bridge = dual_bridge.connect()
assert bridge.conversations() == [] and state() == before
logging.getLogger("bridge.stream").error("not for standard error")
assert all(getattr(dual_bridge, name) for name in dual_bridge.__all__)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_turn_has_every_field_of_the_json_line_and_one_failure_loses_no_answer(chats):
    chats["qwen"].script(Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT")))
    with dual_bridge.connect() as bridge, bridge.session() as session:
        cut, whole = session.ask("Hi")
    assert {placement.own_tab for _, placement in chats.created} == {True}
    line = contract_line(Outcome(state=TurnState.FAILED), window=1, site="", iteration=0)
    assert set(line) <= set(vars(whole))
    assert (whole.raise_for_error().text, cut.text) == ("chatgpt answer 1", "Half")
    with pytest.raises(dual_bridge.TurnError) as raised:
        cut.raise_for_error()
    assert raised.value.code == "STREAM_CUT"


def test_errors_are_exceptions_with_codes_and_the_session_goes_on(chats):
    chats["qwen"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    with dual_bridge.connect() as bridge:
        session = bridge.session()
        calls = {
            "LOGIN_REQUIRED": lambda: session.ask("Hi"),
            "EMPTY_PROMPT": lambda: session.ask(" "),
            "NO_SUCH_WINDOW": lambda: session.ask("Hi", to="claude"),
            "BAD_FILE": lambda: session.ask("Hi", files="gone.txt"),
            "CONSENT_REQUIRED": lambda: session.relay("Hi", to=2),
            "BAD_USAGE": lambda: bridge.session(effort=3),
            "UNKNOWN_SITE": lambda: bridge.session(["qwem"]),
        }
        for code, call in calls.items():
            with pytest.raises(dual_bridge.BridgeError) as raised:
                call()
            assert raised.value.code == code
            carried = pickle.loads(pickle.dumps(raised.value))  # as out of a process pool
            assert (type(carried), vars(carried)) == (raised.type, vars(raised.value))
        assert [turn.text for turn in session.ask("Hi", to=2)] == ["chatgpt answer 1"]
    for closed in (lambda: session.ask("Hi"), bridge.session, bridge.conversations):
        with pytest.raises(dual_bridge.UsageError, match="is closed"):
            closed()


def test_stop_from_another_thread_ends_that_session_alone(chats):
    clicked, other_clicked = hang(chats["qwen"]), hang(chats["chatgpt"])
    with ThreadPoolExecutor() as pool, dual_bridge.connect() as bridge:
        one, other = bridge.session(["qwen"]), bridge.session(["chatgpt"])
        asked, others = pool.submit(one.ask, "Hi"), pool.submit(other.ask, "Hi")
        assert clicked.wait(60) and other_clicked.wait(60)
        one.stop()
        assert (asked.result()[0].state, others.done()) == ("stopped", False)
        assert (chats["qwen"].stops, chats["chatgpt"].stops) == (1, 0)
    assert chats["chatgpt"].stops >= 1  # closing stops what nobody will read


def test_ctrl_c_stops_the_turn_and_leaves_the_session_usable(chats):
    clicked = hang(chats["qwen"])
    with ThreadPoolExecutor() as pool, dual_bridge.connect() as bridge:
        session = bridge.session(["qwen"])
        with pytest.raises(KeyboardInterrupt):
            pool.submit(lambda: clicked.wait(60) and signal.raise_signal(signal.SIGINT))
            session.ask("One")
        session.ask("Two")
        assert [turn.state for turn in bridge.turns()] == ["stopped", "completed"]


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_the_async_twin_streams_and_a_cancelled_call_stops_its_turn(chats, backend):
    clicked = hang(chats["qwen"])

    async def main():
        async with dual_bridge.open_bridge() as bridge, bridge.session(["qwen"]) as session:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(session.ask, "One")
                await anyio.to_thread.run_sync(clicked.wait)
                tasks.cancel_scope.cancel()
            streamed = [turn async for turn in session.stream("Two")]
            return streamed[-1].text, [turn.state for turn in await bridge.turns()]

    assert anyio.run(main, backend=backend) == ("qwen answer 2", ["stopped", "completed"])


def test_the_blocking_api_works_inside_a_running_loop_as_in_a_notebook(chats):
    async def cell():
        with dual_bridge.connect() as bridge, bridge.session("ollama") as session:
            session.ask("One")
            return session.conversation_id

    first = asyncio.run(cell())
    with dual_bridge.connect() as bridge, bridge.session(conversation="last") as session:
        assert session.ask("Two")[0].conversation_id == first
    assert [each.prompt for each in chats["ollama"].opened[-1].exchanges] == ["One"]


def test_a_discussion_takes_roles_and_a_note_from_another_thread(chats):
    chats["qwen"].script("Tabs.")
    first, second = hang(chats["qwen"]), hang(chats["chatgpt"])
    with (
        dual_bridge.connect(settings={"relay.debounce_ms": 1000}) as bridge,
        bridge.session(["qwen", "chatgpt"], consent=True) as session,
        ThreadPoolExecutor() as pool,
    ):
        run = pool.submit(session.discuss, "Tabs?", roles={"chatgpt": "critic"})
        assert first.wait(30)
        session.note("Think of Make.", to="chatgpt")
        assert second.wait(30)
        session.stop()
        assert run.result().state == "stopped"
    assert re.search(r"(?s)critic\. .*Tabs\?.*Think of Make", chats["chatgpt"].sent[0])


def test_a_comparison_that_is_stopped_sends_no_merge(chats):
    clicked = hang(chats["claude"])
    with ThreadPoolExecutor() as pool, dual_bridge.connect() as bridge:
        sites = ["qwen", "chatgpt", "claude"]
        asked = pool.submit(bridge.compare, "Hi", sites, merge="gemini", consent=True)
        assert clicked.wait(60)
        while [turn.state for turn in bridge.turns()].count("completed") < 2:
            pass
        bridge.stop()
        assert [turn.state for turn in asked.result()] == ["completed", "completed", "stopped"]
    assert chats["gemini"].sent == []


def test_a_merge_that_cannot_be_made_loses_no_answer(chats):
    chats["qwen"].script(Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED")))
    with dual_bridge.connect() as bridge, pytest.raises(dual_bridge.TurnError) as raised:
        bridge.compare("Hi", ["qwen", "chatgpt"], merge="gemini", consent=True)
    assert [turn.text for turn in raised.value.turns] == ["", "chatgpt answer 1"]


def test_stop_reaches_every_call_made_before_it(chats, monkeypatch):
    async def stopped(session, call):
        calling = asyncio.ensure_future(call)
        await asyncio.sleep(0)
        await session.stop()
        with suppress(dual_bridge.BridgeError):
            await calling

    async def main():
        async with dual_bridge.open_bridge() as bridge, bridge.session(["qwen"]) as session:
            await session.ask("One")
            chats["qwen"].default = lambda _prompt: Reply(fill_s=2)
            monkeypatch.setattr("dual_bridge.engine.window.LASTING_URL_S", 0.5)
            await stopped(session, session.ask("While it waits for an address", new=True))
            for _ in range(20):
                await stopped(session, session.ask("In the same instant"))
            unread = session.stream("Not read yet")
            await session.stop()
            await stopped(session, anext(unread))

    asyncio.run(main())
    assert chats["qwen"].sent == ["One"]


def test_cancelling_a_stream_stops_its_turns_and_no_others(chats):
    clicks = hang(chats["qwen"]), hang(chats["chatgpt"])

    async def main():
        async with dual_bridge.open_bridge() as bridge, bridge.session() as session:

            async def read():
                return [turn async for turn in session.stream("Hi", to=1)]

            reading, other = map(asyncio.ensure_future, (read(), session.ask("Hi", to=2)))
            await asyncio.gather(*(asyncio.to_thread(each.wait) for each in clicks))
            reading.cancel()
            await asyncio.wait([reading])
            ended = {turn.site: turn.ended for turn in await bridge.turns()}
            other.cancel()
            return ended

    assert asyncio.run(main()) == {"qwen": True, "chatgpt": False}


def test_a_session_that_is_closed_with_its_bridge_still_gets_its_address(chats, monkeypatch):
    monkeypatch.setattr("dual_bridge.engine.window.LASTING_URL_S", 60)
    qwen, lasting_url = chats["qwen"], Window.lasting_url

    async def named_late(window):
        qwen.set_state(ChatState.READY, url="https://chat.qwen.ai/c/1")
        return await lasting_url(window)

    monkeypatch.setattr(Window, "lasting_url", named_late)
    with dual_bridge.connect() as bridge:
        bridge.session("qwen").ask("Hi")
    with dual_bridge.connect() as bridge:
        assert bridge.turns()[0].url == "https://chat.qwen.ai/c/1"
