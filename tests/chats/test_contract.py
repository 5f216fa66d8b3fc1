"""What the engine may count on in any chat, be it a tab or an API."""

from types import SimpleNamespace

import pytest
import trio

from dual_bridge.chats.chat import Preview
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from dual_bridge.mocks.script import Cut, Fail, Gate, Reply, Think
from tests.chats.api.endpoint import MockEndpoint
from tests.chats.api.running import api_config, running
from tests.rig import aside

AWKWARD = "$& `tick` ${x} </script> Да 🙂\n\n```py\nif a:\n    b()\n```\n-1 /stop"


@pytest.fixture(params=["api", pytest.param("tab", marks=pytest.mark.browser)])
def kind(request, home):
    if request.param == "api":
        with MockEndpoint() as endpoint:
            config = api_config(home, endpoint.url)
            yield SimpleNamespace(far=endpoint, capture="api", run=lambda: running("local", config))
    else:
        rig = request.getfixturevalue("rig")
        site = rig.open("qwen").site
        rig.configure({"timeouts.resume_s": 0.2})
        config = rig.config()
        yield SimpleNamespace(far=site, capture="network", run=lambda: running("qwen", config))


async def test_text_arrives_unchanged_both_ways_with_reasoning_apart(kind):
    kind.far.script(Reply(Think("Let me see."), AWKWARD, chunk=3))
    async with kind.run() as run:
        assert (run.chat.status.state, run.chat.status.capture) == (ChatState.READY, kind.capture)
        outcome = await run.send(AWKWARD)
    assert (outcome.state, outcome.confirmed, outcome.error) == (TurnState.COMPLETED, True, None)
    assert (outcome.text, outcome.reasoning) == (AWKWARD, "Let me see.")
    assert outcome.capture == kind.capture
    assert (kind.far.records.texts, run.commits) == ([AWKWARD], 1)


async def test_an_answer_streams_and_is_not_whole_before_its_end_marker(kind):
    gate, outcomes = Gate(), []
    kind.far.script(Reply(Think("Hm."), "So far", gate, ", and the rest."))

    async def send():
        outcomes.append(await run.send("Hi"))

    async with kind.run() as run:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(send)
            await run.until(lambda: run.previews and run.previews[-1].text == "So far")
            assert run.previews[-1].reasoning == "Hm."
            assert (outcomes, run.chat.status.state) == ([], ChatState.GENERATING)
            gate.release()
        await run.until_state(ChatState.READY)
    assert outcomes[0].text == "So far, and the rest."
    assert {u.turn_id for u in run.updates if isinstance(u, Preview)} == {run.turn.id}


async def test_the_same_answer_twice_is_two_turns(kind):
    kind.far.script("OK", "OK")
    async with kind.run() as run:
        outcomes = [await run.send("One"), await run.send("Two")]
    assert [(o.state, o.text) for o in outcomes] == [(TurnState.COMPLETED, "OK")] * 2
    assert kind.far.records.texts == ["One", "Two"]


async def test_nothing_is_sent_when_commit_raises(kind):
    async def stopped():
        raise LookupError

    async with kind.run() as run:
        with pytest.raises(LookupError):
            await run.send("Never", stopped)
        assert (await run.send("Next")).state is TurnState.COMPLETED
    assert kind.far.records.texts == ["Next"]


async def test_stop_halts_the_far_side_and_the_next_turn_is_its_own(kind):
    kind.far.script(Reply("Begun", Gate(), " and never said"), "Second")
    async with kind.run() as run:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(run.send, "One")
            await run.until(lambda: run.previews and run.previews[-1].text == "Begun")
            nursery.cancel_scope.cancel()
        await run.chat.stop()
        await aside(kind.far.records.wait_for_stops)
        await run.until_state(ChatState.READY)
        assert (await run.send("Two")).text == "Second"
    assert kind.far.records.texts == ["One", "Two"]


@pytest.mark.parametrize("clean", [False, True])
async def test_a_cut_answer_is_incomplete_and_is_not_sent_again(kind, clean):
    gate = Gate()
    kind.far.script(Reply("Half of", gate, Cut(clean=clean)))

    async def cut_once_seen():
        await run.until(lambda: run.previews and run.previews[-1].text == "Half of")
        gate.release()

    async with kind.run() as run, trio.open_nursery() as nursery:
        nursery.start_soon(cut_once_seen)
        outcome = await run.send("Hi")
    assert (outcome.state, outcome.confirmed) == (TurnState.INCOMPLETE, False)
    assert (outcome.text, outcome.error.code) == ("Half of", "STREAM_CUT")
    assert kind.far.records.texts == ["Hi"]


@pytest.mark.parametrize(
    ("reply", "state", "code", "text"),
    [
        (Reply(Fail("cap")), TurnState.FAILED, "RATE_LIMITED", ""),
        (Reply(Fail("login")), TurnState.FAILED, "LOGIN_REQUIRED", ""),
        (Reply("Some", Fail("error")), TurnState.INCOMPLETE, "SITE_ERROR", "Some"),
        (Reply("Some", Fail("blocked")), TurnState.FAILED, "CONTENT_BLOCKED", ""),
        (Reply(""), TurnState.FAILED, "EMPTY_RESPONSE", ""),
    ],
    ids=["cap", "login", "error", "blocked", "empty"],
)
async def test_a_failure_is_an_outcome_with_its_code(kind, reply, state, code, text):
    kind.far.script(reply)
    async with kind.run() as run:
        outcome = await run.send("Hi")
    assert (outcome.state, outcome.error.code, outcome.text) == (state, code, text)
    assert kind.far.records.texts == ["Hi"]


async def test_a_fresh_conversation_leaves_the_old_one_behind(kind):
    async with kind.run() as run:
        await run.send("One")
        await run.send("Two")
        await run.chat.open(None)
        await run.send("Three")
    if kind.capture == "api":
        lengths = [len(seen.body["messages"]) for seen in kind.far.requests]
        assert lengths == [1, 3, 1]
    else:
        one, two, three = (prompt.conversation for prompt in kind.far.records.prompts)
        assert one == two != three
