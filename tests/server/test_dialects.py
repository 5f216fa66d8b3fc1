"""Replies in each dialect, with scripted chats behind the server."""

import json

import pytest

from tests.engine.fake import Reply
from tests.provider.toolbox import call
from tests.server.test_http import CHAT, CUT, HI, frames, served

LS = {"name": "ls", "parameters": {"type": "object"}}
THOUGHT_AND_CALLS = Reply(f"So\n{call('ls', at='é')}\n{call('ls')}", more={"reasoning": "Hm"})


def events(response):
    pairs = [block.split("\n") for block in response.text.strip().split("\n\n")]
    parsed = [(name[7:], json.loads(data[6:])) for name, data in pairs]
    assert all(name == data["type"] for name, data in parsed)
    return [data for _, data in parsed]


async def test_chat_completions_streams_whole_calls(home):
    request = {**HI, "stream": True, "tools": [{"type": "function", "function": LS}]}
    async with served(home) as s:
        s.qwen.script(THOUGHT_AND_CALLS)
        thought, said, last = (
            f["choices"][0] for f in frames(await s.http.post(CHAT, json=request))
        )
    calls = said["delta"]["tool_calls"]
    assert (thought["delta"], said["delta"]["content"]) == ({"reasoning_content": "Hm"}, "So")
    assert [(c["index"], c["function"]["arguments"]) for c in calls] == [
        (0, '{"at": "é"}'),
        (1, "{}"),
    ]
    assert (last["finish_reason"], len({c["id"] for c in calls})) == ("tool_calls", 2)


async def test_the_older_functions_get_a_function_call(home):
    async with served(home) as s:
        s.qwen.script(call("ls"), "Empty")
        (choice,) = (await s.http.post(CHAT, json={**HI, "functions": [LS]})).json()["choices"]
        result = {"role": "function", "name": "ls", "content": "nothing"}
        messages = [*HI["messages"], choice["message"], result]
        await s.http.post(CHAT, json={**HI, "functions": [LS], "messages": messages})
    assert choice["message"]["function_call"] == {"name": "ls", "arguments": "{}"}
    assert (choice["finish_reason"], len(set(s.qwen.urls))) == ("function_call", 1)


async def test_responses_gives_back_namespaces_and_freeform_calls(home):
    tools = [
        {"type": "namespace", "name": "disk", "tools": [{"type": "function", **LS}]},
        {"type": "custom", "name": "patch"},
        {"type": "web_search"},
    ]
    request = {"model": HI["model"], "input": HI["messages"], "tools": tools}
    async with served(home) as s:
        s.qwen.script(Reply(call("disk.ls") + call("patch", input="+a"), more={"reasoning": "Hm"}))
        seen = events(await s.http.post("/responses", json={**request, "stream": True}))
        done = [each["item"] for each in seen if each["type"] == "response.output_item.done"]
        results = [
            {"type": f"{item['type']}_output", "call_id": item["call_id"], "output": "ok"}
            for item in done[1:]
        ]
        history = [*HI["messages"], *done, *results]
        final = (await s.http.post("/responses", json={**request, "input": history})).json()
    thought, listed, patched = done
    assert thought["summary"][0]["text"] == "Hm"
    assert (listed["namespace"], listed["name"], listed["arguments"]) == ("disk", "ls", "{}")
    assert (patched["type"], patched["input"]) == ("custom_tool_call", "+a")
    assert [each["sequence_number"] for each in seen] == list(range(len(seen)))
    assert seen[-1]["response"]["output"] == done
    assert final["output"][0]["content"][0]["text"] == "qwen answer 2"
    assert "`web_search`" in final["dual_bridge"]["notes"][0]
    assert len(set(s.qwen.urls)) == 1


async def test_messages_gives_a_block_for_each_kind(home):
    request = {**HI, "tools": [{"name": "ls", "input_schema": {}}]}
    async with served(home) as s:
        s.qwen.script(THOUGHT_AND_CALLS, THOUGHT_AND_CALLS)
        body = (await s.http.post("/messages?beta=true", json=request)).json()
        unthinking = {**request, "thinking": {"type": "disabled"}, "stream": True}
        seen = events(await s.http.post("/messages", json=unthinking))
    assert [b["type"] for b in body["content"]] == ["thinking", "text", "tool_use", "tool_use"]
    assert (body["stop_reason"], body["content"][2]["input"]) == ("tool_use", {"at": "é"})
    deltas = [each["delta"] for each in seen if each["type"] == "content_block_delta"]
    assert [d["type"] for d in deltas] == ["text_delta", "input_json_delta", "input_json_delta"]
    assert (seen[0]["type"], seen[-1]["type"]) == ("message_start", "message_stop")


@pytest.mark.parametrize(("route", "status"), [("/responses", 400), ("/messages", 422)])
async def test_a_cut_answer_is_an_error_in_the_dialects_shape(home, route, status):
    request = {**HI, "input": "Hi"}
    async with served(home) as s:
        s.qwen.script(CUT)
        last = events(await s.http.post(route, json={**request, "stream": True}))[-1]
        plain = await s.http.post(route, json=request)
        stranger = await s.http.post(route, json=request, headers={"authorization": ""})
    assert (plain.status_code, plain.json()["error"]["code"]) == (status, "STREAM_CUT")
    assert (last["error"], s.qwen.sent) == (plain.json()["error"], ["Hi"])
    if route == "/responses":
        assert last["response"]["error"]["code"] == "invalid_prompt"
    else:
        assert (last["type"], stranger.json()["type"]) == ("error", "error")
        assert stranger.json()["error"]["type"] == "authentication_error"
