"""The queue, and that a client's retry never reaches the site."""

import math

import pytest
import trio

from dual_bridge.core.turn import TurnState
from dual_bridge.provider.provider import UNSENT_MEMORY_S
from tests.engine.fake import Reply, problem
from tests.provider.site import ask

CUT = Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT"))


async def together(provider, *calls):
    """Each call is (prompt, patience in seconds, site); they arrive a moment apart."""
    results = [None] * len(calls)

    async def call(index, prompt, patience=math.inf, site="qwen"):
        with trio.move_on_after(patience):
            results[index] = await ask(provider, prompt, site=site)

    async with trio.open_nursery() as nursery:
        for index, each in enumerate(calls):
            nursery.start_soon(call, index, *each)
            await trio.sleep(0.01)
    return results


async def test_requests_wait_in_order_and_the_queue_is_bounded(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.default = lambda prompt: Reply(f"To {prompt}", answer_s=10)
    async with sites.provider() as provider:
        results = await together(provider, ["1"], ["2"], ["3"], ["4"])
        assert results == ["To 1", "To 2", "To 3", "QUEUE_FULL"]
        assert await ask(provider, "4") == "To 4"
    assert (qwen.sent, qwen.overlaps) == (["1", "2", "3", "4"], 0)


async def test_a_slow_site_holds_up_no_other(sites, autojump_clock):
    sites["qwen"].script(Reply(answer_s=math.inf))
    async with sites.provider() as provider:
        results = await together(provider, ["Hi", 2], ["Hi", 1, "chatgpt"])
    assert results == [None, "chatgpt answer 1"]


async def test_an_identical_request_joins_a_running_or_a_waiting_one(sites, autojump_clock):
    sites["qwen"].default = lambda prompt: Reply(f"To {prompt}", answer_s=60)
    async with sites.provider() as provider:
        results = await together(provider, ["1", 1], ["2"], ["1"], ["2"], ["1"])
    assert results == [None, "To 2", "To 1", "To 2", "To 1"]
    assert (sites["qwen"].sent, sites["qwen"].stops) == (["1", "2"], 0)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (CUT, "STREAM_CUT"),
        (Reply(state=TurnState.UNCERTAIN, error=problem("INJECTION_FAILED")), "INJECTION_FAILED"),
        (Reply(""), "EMPTY_RESPONSE"),
        (Reply("Perhaps whole", more={"confirmed": False}), "UNCONFIRMED"),
        (Reply("Stopped in the tab", TurnState.STOPPED), "STOPPED"),
    ],
)
async def test_a_recent_failure_is_given_again_and_an_old_one_is_not(
    sites, autojump_clock, reply, code
):
    sites["qwen"].script(reply, "Whole")
    async with sites.provider() as provider:
        assert await ask(provider, "Hi") == code
        await trio.sleep(119)
        assert (await ask(provider, "Hi"), sites["qwen"].sent) == (code, ["Hi"])
        await trio.sleep(2)
        assert await ask(provider, "Hi") == "Whole"


async def test_a_failure_before_the_send_is_remembered_only_briefly(sites, autojump_clock):
    sites["qwen"].script(Reply(before_click=problem("LOGIN_REQUIRED")), "Logged in")
    async with sites.provider() as provider:
        assert [await ask(provider, "Hi"), await ask(provider, "Hi")] == ["LOGIN_REQUIRED"] * 2
        await trio.sleep(UNSENT_MEMORY_S)
        assert await ask(provider, "Hi") == "Logged in"


async def test_a_caller_that_comes_back_in_time_gets_its_answer(sites, autojump_clock):
    sites["qwen"].script(Reply("Whole", answer_s=60))
    async with sites.provider() as provider:
        await together(provider, ["Hi", 1])
        await trio.sleep(4)
        assert await ask(provider, "Hi") == "Whole"
    assert (sites["qwen"].sent, sites["qwen"].stops) == (["Hi"], 0)


async def test_an_answer_that_reached_no_caller_waits_for_the_retry(sites, autojump_clock):
    sites["qwen"].script(Reply("Whole", answer_s=2), "Anew")
    async with sites.provider() as provider:
        await together(provider, ["Hi", 1])
        await trio.sleep(30)
        assert await ask(provider, "Hi") == "Whole"
        assert await ask(provider, "Hi", retry=True) == "Whole"
        assert await ask(provider, "Hi") == "Anew"


async def test_a_caller_that_stays_away_stops_the_generation(sites, autojump_clock):
    sites["qwen"].script(Reply(answer_s=math.inf))
    async with sites.provider() as provider:
        await together(provider, ["Hi", 1])
        await trio.sleep(6)
        assert sites["qwen"].stops == 1
        assert await ask(provider, "Hi") == "STOPPED"
        assert await ask(provider, "Next") == "qwen answer 2"
    assert sites["qwen"].sent == ["Hi", "Next"]


async def test_a_caller_that_leaves_the_queue_is_never_sent_and_frees_its_place(
    sites, autojump_clock
):
    sites["qwen"].default = lambda prompt: Reply(f"To {prompt}", answer_s=2)
    async with sites.provider() as provider:
        results = await together(provider, ["1"], ["2"], ["Gone", 0.005], ["3"])
        assert results == ["To 1", "To 2", None, "To 3"]
        assert sites["qwen"].sent == ["1", "2", "3"]
        assert await ask(provider, "Gone") == "To Gone"


async def test_a_caller_that_leaves_before_the_click_is_never_sent(sites, autojump_clock):
    sites["qwen"].script(Reply(fill_s=2), "Whole")
    async with sites.provider() as provider:
        await together(provider, ["Hi", 1])
        assert await ask(provider, "Hi") == "Whole"
    assert sites["qwen"].sent == ["Hi"]


async def test_closing_tells_every_caller_and_stops_the_site(sites, autojump_clock):
    sites["qwen"].script(Reply(answer_s=math.inf))

    async def close_soon():
        await trio.sleep(1)
        provider.close()

    async with sites.provider() as provider, trio.open_nursery() as nursery:
        nursery.start_soon(close_soon)
        assert await together(provider, ["1"], ["2"]) == ["INTERRUPTED"] * 2
    assert (sites["qwen"].sent, sites["qwen"].stops) == (["1"], 1)


async def test_a_fault_in_the_chat_fails_one_request_and_no_more(sites, autojump_clock):
    sites["qwen"].script(Reply(answer_s=math.inf))

    async def crash_soon():
        await trio.sleep(1)
        sites["qwen"].crash()

    async with sites.provider() as provider, trio.open_nursery() as nursery:
        nursery.start_soon(crash_soon)
        assert await together(provider, ["1"], ["2"]) == ["INTERNAL_ERROR", "qwen answer 2"]
