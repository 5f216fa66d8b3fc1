import json
import subprocess
import sys

import pytest
import trio

from dual_bridge.chats.api import generation
from dual_bridge.chats.api.models import list_models
from dual_bridge.chats.chat import ConversationRef
from dual_bridge.config.load import with_changes
from dual_bridge.core.limits import MAX_FRAME_BYTES
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.turn import Exchange, TurnState, Usage
from dual_bridge.mocks.script import Cut, Fail, Gate, Http, KeepAlive, Pause, Raw, Reply, Think
from tests.chats.api.endpoint import Finish, delta, error, event
from tests.chats.api.running import api_config, running


@pytest.fixture
def ask(endpoint, home):
    async def ask(*replies, settings=None, name="local"):
        endpoint.script(*replies)
        async with running(name, api_config(home, endpoint.url, settings, name)) as run:
            return await run.send("Hi")

    return ask


def test_the_sdk_is_not_imported_with_the_chat():
    code = "import sys, dual_bridge.chats.api.chat; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_the_outcome_has_the_usage_and_the_model_that_answered(ask, endpoint):
    outcome = await ask("Hello")
    assert outcome.usage == Usage(input_tokens=11, output_tokens=7)
    assert outcome.model == "mock-model-0125"
    assert [seen.path for seen in endpoint.requests] == ["/v1/chat/completions"]


async def test_the_conversation_carries_over_and_grows(endpoint, home):
    endpoint.script(Fail("cap"), Reply("Half", Finish("length")), "Rest")
    earlier = (Exchange(prompt="Old", text="Older"), Exchange(prompt="Draw", text=""))
    async with running("local", api_config(home, endpoint.url)) as run:
        await run.chat.open(ConversationRef(exchanges=earlier))
        for prompt in ("Refused", "Long", "Go on"):
            await run.send(prompt)
    messages = [(m["role"], m["content"]) for m in endpoint.requests[-1].body["messages"]]
    assert messages == [
        ("user", "Old"),
        ("assistant", "Older"),
        ("user", "Long"),
        ("assistant", "Half"),
        ("user", "Go on"),
    ]


@pytest.mark.parametrize(
    ("name", "field"), [("openai", "max_completion_tokens"), ("qwen-api", "max_tokens")]
)
async def test_each_vendor_gets_the_limit_under_its_own_name(ask, endpoint, name, field):
    await ask("A", name=name, settings={f"apis.{name}.max_tokens": 50})
    assert endpoint.requests[0].body.keys() == {
        "model",
        "messages",
        "stream",
        "stream_options",
        field,
    }


async def test_thinking_is_a_top_level_field(ask, endpoint):
    await ask("A", name="qwen-api", settings={"apis.qwen-api.thinking": False})
    assert endpoint.requests[0].body["enable_thinking"] is False


@pytest.mark.parametrize(
    ("reply", "state", "code", "text"),
    [
        (Reply("A", Finish(None)), "incomplete", "STREAM_CUT", "A"),
        (Reply(Finish(None)), "incomplete", "STREAM_CUT", ""),
        (Reply("A", Finish("length")), "incomplete", "STREAM_CUT", "A"),
        (Reply(Think("Hm"), Finish("length")), "incomplete", "STREAM_CUT", ""),
        (Reply("A", Finish("tool_calls")), "incomplete", "STREAM_CUT", "A"),
        (Reply("A", Finish("content_filter")), "failed", "CONTENT_BLOCKED", ""),
        (Reply(delta(refusal="I cannot.")), "failed", "CONTENT_BLOCKED", ""),
        (Reply(Think("Hm"), " \n"), "failed", "EMPTY_RESPONSE", ""),
        (Reply(Fail("error", in_stream=True)), "failed", "SITE_ERROR", ""),
        (Reply("A", delta("stop"), Fail("error")), "incomplete", "SITE_ERROR", "A"),
        (Reply("A", event({"error": "Out of memory"})), "incomplete", "SITE_ERROR", "A"),
        (Reply("A", Raw("data: {oops\n\n")), "incomplete", "STREAM_PARSE_ERROR", "A"),
        (Reply("A", delta(content=5)), "incomplete", "STREAM_PARSE_ERROR", "A"),
        (
            Reply("A", Raw(b"x" * (MAX_FRAME_BYTES + 99_999))),
            "incomplete",
            "STREAM_PARSE_ERROR",
            "A",
        ),
        (Reply(Cut()), "uncertain", "STREAM_CUT", ""),
        (Http(200, "<html>Hello</html>", "text/html"), "failed", "SITE_ERROR", ""),
        (Http(200, '{"error": {"message": "No."}}'), "failed", "SITE_ERROR", ""),
    ],
)
async def test_what_may_have_been_answered_is_never_asked_again(
    ask, endpoint, reply, state, code, text
):
    outcome = await ask(reply)
    assert (outcome.state, outcome.error.code, outcome.text) == (state, code, text)
    assert (outcome.confirmed, len(endpoint.requests)) == (False, 1)


WHOLE = {"choices": [{"message": {"content": "Да 🙂"}, "finish_reason": "stop"}]}


@pytest.mark.parametrize(
    ("reply", "reasoning"),
    [
        (Reply(delta(reasoning="Hm"), "Да 🙂"), "Hm"),
        (Reply("<think>\nHm\n</think>\n\nДа 🙂", chunk=2), "Hm"),
        (Reply("Да ", delta(content="\ud83d"), delta(content="\ude42")), ""),
        (Reply(Raw('data: {"choices":[{"delta":{"content":"Да 🙂"}}]}\r\n\r\n', chunk=1)), ""),
        (Reply("Да 🙂", event({"choices": None, "obfuscation": "x", "usage": {"a": 1}})), ""),
        (Reply("Да 🙂", delta("stop"), Cut()), ""),
        (Http(200, json.dumps(WHOLE)), ""),
    ],
)
async def test_each_servers_way_of_answering_gives_the_same_text(ask, reply, reasoning):
    outcome = await ask(reply)
    assert (outcome.state, outcome.text, outcome.reasoning) == ("completed", "Да 🙂", reasoning)


async def test_a_stream_left_open_after_its_finish_reason_is_not_waited_for(ask, monkeypatch):
    monkeypatch.setattr(generation, "USAGE_WAIT_S", 0.01)
    outcome = await ask(Reply("A", delta("stop"), Gate()))
    assert (outcome.state, outcome.usage) == (TurnState.COMPLETED, None)


def flat(status, code, message="No."):
    body = json.dumps({"code": code, "message": message})
    return Http(status, body, headers={"retry-after": "0"})


@pytest.mark.parametrize(
    ("name", "refusal", "code", "requests"),
    [
        ("openai", error(429, "rate_limit_exceeded"), "RATE_LIMITED", 3),
        ("openai", error(429, "slow_down"), "RATE_LIMITED", 3),
        ("openai", error(429, kind="insufficient_quota"), "RATE_LIMITED", 1),
        ("openai", error(429, "project_spend_limit_exceeded"), "RATE_LIMITED", 1),
        ("openai", error(429, headers={"retry-after-ms": "121000"}), "RATE_LIMITED", 1),
        ("openai", error(500), "SITE_ERROR", 3),
        ("openai", error(408), "SITE_ERROR", 3),
        ("openai", error(500, headers={"x-should-retry": "false"}), "SITE_ERROR", 1),
        ("openai", error(404, "model_not_found"), "SITE_ERROR", 1),
        ("openai", error(413), "PROMPT_TOO_LONG", 1),
        ("qwen-api", error(429, "insufficient_quota"), "RATE_LIMITED", 3),
        ("qwen-api", flat(429, "Throttling.AllocationQuota"), "RATE_LIMITED", 3),
        ("qwen-api", flat(429, "Throttling.RateQuota"), "RATE_LIMITED", 3),
        (
            "qwen-api",
            error(429, "insufficient_quota", "Free allocated quota exceeded."),
            "RATE_LIMITED",
            1,
        ),
        ("qwen-api", flat(429, "PrepaidBillOverdue"), "RATE_LIMITED", 1),
        ("qwen-api", flat(400, "Arrearage"), "RATE_LIMITED", 1),
        ("qwen-api", flat(400, "DataInspectionFailed"), "CONTENT_BLOCKED", 1),
        ("qwen-api", error(401, "invalid_api_key"), "LOGIN_REQUIRED", 1),
        ("llamacpp", error(400, 400, kind="exceed_context_size_error"), "PROMPT_TOO_LONG", 1),
        ("llamacpp", error(503, 503, kind="unavailable_error"), "SITE_ERROR", 3),
    ],
)
async def test_only_a_passing_refusal_is_tried_again(ask, endpoint, name, refusal, code, requests):
    outcome = await ask(refusal, refusal, refusal, name=name)
    assert (outcome.state, outcome.error.code) == (TurnState.FAILED, code)
    assert len(endpoint.requests) == requests


async def test_a_retry_can_complete_the_turn(ask):
    assert (await ask(error(429), error(503), "Third time")).text == "Third time"


async def test_a_server_that_knows_no_stream_options_is_asked_without(ask, endpoint):
    outcome = await ask(error(400, message="Unknown field: stream_options"), "A")
    assert (outcome.text, outcome.usage) == ("A", None)


async def test_a_server_that_is_down_is_a_failure_and_not_uncertain(home, monkeypatch):
    monkeypatch.setattr(generation, "RETRY_WAITS_S", (0,))
    with trio.socket.socket() as unheard:
        await unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        async with running("local", api_config(home, url)) as run:
            outcome = await run.send("Hi")
    assert (outcome.state, outcome.error.code) == (TurnState.FAILED, "API_UNREACHABLE")


async def test_silence_ends_the_turn(ask, endpoint):
    outcome = await ask(Reply("A", Gate()), settings={"timeouts.generation_s": 0.3})
    assert outcome.error.code == "GENERATION_TIMEOUT"
    assert outcome.state in (TurnState.INCOMPLETE, TurnState.UNCERTAIN)


async def test_pings_are_signs_of_life_until_the_limit_for_the_whole_turn(ask):
    pings = [KeepAlive(), Pause(0.02)] * 2000
    limits = {"timeouts.generation_s": 1, "timeouts.turn_s": 1.2}
    outcome = await ask(Reply("A", *pings), settings=limits)
    assert "raise turn_s" in outcome.error.message


async def test_new_settings_count_from_the_next_turn(endpoint, home):
    config = api_config(home, endpoint.url)
    async with running("local", config) as run:
        await run.send("One")
        run.chat.reconfigure(with_changes(config, {"apis.local.model": "other"}))
        await run.send("Two")
    assert endpoint.requests[1].body["model"] == "other"
    assert len(endpoint.requests[1].body["messages"]) == 3


def listing(*names):
    return Http(200, json.dumps({"data": [{"id": name} for name in names]}))


async def test_models_are_listed_where_the_endpoint_offers_that(endpoint, home):
    config = api_config(home, endpoint.url)
    endpoint.models = listing("b", "a\x1b[2J", "b")
    assert await list_models("local", config) == ("a␛[2J", "b")
    endpoint.models = Http(404, "Not found", "text/plain")
    assert await list_models("local", config) == ()
    endpoint.models = error(401)
    with pytest.raises(BridgeError, match="LOGIN_REQUIRED"):
        await list_models("local", config)


async def test_with_no_model_set_only_a_lone_one_is_taken(endpoint, home):
    async with running("local", api_config(home, endpoint.url, {"apis.local.model": None})) as run:
        endpoint.models = listing("small", "dear")
        refused = await run.send("Hi")
        assert (refused.state, run.commits) == (TurnState.FAILED, 0)
        assert "dear, small" in refused.error.message
        endpoint.models = listing("small")
        await run.send("Hi")
    assert endpoint.requests[-1].body["model"] == "small"
