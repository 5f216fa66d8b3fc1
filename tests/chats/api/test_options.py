"""A prompt's options at an endpoint."""

import json

from dual_bridge.mocks import Http
from tests.chats.api.endpoint import event
from tests.chats.api.running import api_config, running


def offer(endpoint, *names):
    endpoint.models = Http(200, json.dumps({"data": [{"id": name} for name in names]}))


def answer_of(model):
    choice = {"index": 0, "delta": {"content": "Hi"}, "finish_reason": "stop"}
    return Http(200, event({"model": model, "choices": [choice]}).data, "text/event-stream")


def posted(endpoint):
    return [each.body for each in endpoint.requests if each.method == "POST"]


async def test_model_and_effort_go_into_the_request_and_the_reply_proves_it(endpoint, tmp_path):
    offer(endpoint, "gpt-5", "gpt-5-2025-08-07", "gpt-5-mini", "mock-model")
    endpoint.script(answer_of("gpt-5-2025-08-07"), answer_of("gpt-5-mini"))
    async with running("local", api_config(tmp_path, endpoint.url)) as run:
        choices = await run.chat.choices()
        same = await run.send("Hi", model="GPT 5", effort="High", temporary=True)
        other = await run.send("Hi", model="gpt-5")
        await run.send("Hi")
    assert [each.name for each in choices.models if each.selected] == ["mock-model"]
    assert [(body["model"], body.get("reasoning_effort")) for body in posted(endpoint)] == [
        ("gpt-5", "high"),
        ("gpt-5", None),
        ("mock-model", None),
    ]
    assert (same.notes, [note.code for note in other.notes]) == ((), ["OPTION_NOT_USED"])


async def test_what_an_endpoint_lacks_is_refused_before_the_request(endpoint, tmp_path):
    offer(endpoint, "big-a", "big-b")
    async with running("local", api_config(tmp_path, endpoint.url)) as run:
        wrong = [{"model": "big"}, {"model": "small"}, {"effort": "huge"}, {"search": True}]
        codes = [(await run.send("Hi", **options)).error.code for options in wrong]
    assert codes == ["UNKNOWN_CHOICE"] * 3 + ["OPTION_UNSUPPORTED"]
    assert (run.commits, posted(endpoint)) == (0, [])


async def test_an_endpoint_with_no_list_gets_the_name_as_given(endpoint, tmp_path):
    endpoint.models = Http(404)
    async with running("local", api_config(tmp_path, endpoint.url)) as run:
        assert (await run.send("Hi", model="Any/Thing")).state == "completed"
    assert posted(endpoint)[0]["model"] == "Any/Thing"
