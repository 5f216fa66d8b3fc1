"""Requests of each dialect, as transcripts or refusals."""

import json

import pytest

from dual_bridge.provider.tools import Call
from dual_bridge.provider.transcript import File, Message
from dual_bridge.server.dialects import ROUTES
from dual_bridge.server.failure import Failure
from dual_bridge.server.models import Models
from dual_bridge.server.request import SAMPLING, Request
from tests.engine.fake import make_config

CHAT, RESPONSES, MESSAGES = ROUTES
HI = {"role": "user", "content": "Hi"}
LS = {"name": "ls", "parameters": {}}
TOOL = {"type": "function", "function": LS}
PNG = "data:image/png;base64,AA=="


@pytest.fixture
def codec(home):
    unmarked = {"sites__qwen__capture": "dom", "sites__qwen__done": []}
    models = Models(make_config(home, **unmarked).profiles)

    def codec(route=CHAT, *, ignore_sampling=True, **fields):
        body = {"model": "chatgpt-web/auto", "input" if route == RESPONSES else "messages": [HI]}
        raw = json.dumps(body | fields).encode()
        dialect = ROUTES[route](Request(raw, models, ignore_sampling=ignore_sampling))
        dialect.read()
        return dialect

    return codec


@pytest.fixture
def read(codec):
    return lambda *route, **fields: codec(*route, **fields).request.transcript()


def user(*parts):
    return [{"role": "user", "content": list(parts)}]


def test_limits_and_bookkeeping_are_accepted(read):
    harness = read(
        ignore_sampling=False,
        tool_choice="auto",
        store=True,
        max_tokens=1,
        max_completion_tokens=32768,
        prompt_cache_key="session",
        prompt_cache_retention="24h",
        user="someone",
        metadata={"a": "b"},
        n=1,
        temperature=None,
        stop=[],
        response_format={"type": "text"},
    )
    assert harness.digest == read().digest


@pytest.mark.parametrize("name", SAMPLING)
def test_a_sampling_option_is_ignored_with_a_note_or_refused_by_name(codec, read, name):
    outer, _, inner = name.partition(".")
    field = {outer: {inner: 0} if inner else 0}
    assert read(**field) == read()
    assert f"`{name}`" in codec(**field).request.notes[0].in_english
    with pytest.raises(Failure) as refused:
        read(ignore_sampling=False, **field)
    error = refused.value.body["error"]
    assert (refused.value.status, error["param"]) == (400, name)
    assert "--ignore-sampling" in error["message"]


@pytest.mark.parametrize(
    ("route", "fields", "named"),
    [
        (CHAT, {"messages": user({"type": "input_audio"})}, "input_audio"),
        (
            CHAT,
            {"messages": user({"type": "image_url", "image_url": {"url": "https://a.invalid/"}})},
            "`messages[0].content[0].image_url.url` is a URL",
        ),
        (CHAT, {"messages": user({"type": "image_url", "image_url": PNG + "!"})}, "base64"),
        (CHAT, {"messages": user({"type": "file", "file": {"file_id": "f"}})}, "file.file_id"),
        (CHAT, {"tool_choice": "required"}, "tool_choice"),
        (CHAT, {"tool_choice": "always"}, "tool_choice"),
        (CHAT, {"tools": [TOOL], "tool_choice": {"function": {"name": "rm"}}}, "tool_choice"),
        (CHAT, {"function_call": {"name": "ls"}}, "function_call"),
        (CHAT, {"functions": [{**LS, "parameters": {"type": 1}}]}, "functions[0].parameters"),
        (CHAT, {"functions": [{**LS, "parameters": {"$ref": "https://a.invalid/"}}]}, "$ref"),
        (CHAT, {"n": 2}, "`n`"),
        (CHAT, {"response_format": {"type": "yaml"}}, "response_format.type"),
        (CHAT, {"messages": []}, "`messages`"),
        (CHAT, {"messages": "Hi"}, "`messages`"),
        (CHAT, {"messages": ["Hi"]}, "`messages[0]`"),
        (CHAT, {"messages": [{"role": "user", "content": " "}]}, "no text"),
        (CHAT, {"messages": [{"role": "robot", "content": "Hi"}]}, "messages[0].role"),
        (CHAT, {"messages": [{"role": "user", "content": 5}]}, "messages[0].content"),
        (CHAT, {"messages": user({"type": "text"})}, "content[0].text"),
        (CHAT, {"model": None}, "`model`"),
        (CHAT, {"model": "gpt-5"}, "chatgpt-web/auto"),
        (CHAT, {"model": "chatgpt-web/"}, "chatgpt-web/auto"),
        (CHAT, {"model": "qwen-web/auto"}, "`done` under [sites.qwen]"),
        (RESPONSES, {"previous_response_id": "resp_1"}, "`previous_response_id` asks for state"),
        (RESPONSES, {"conversation": "c"}, "`conversation`"),
        (RESPONSES, {"store": True}, "`store`"),
        (RESPONSES, {"background": True}, "`background`"),
        (RESPONSES, {"input": [{"id": "msg_1"}]}, "`input[0].id`"),
        (RESPONSES, {"input": [{"type": "computer_call"}]}, "computer_call"),
        (RESPONSES, {"input": ""}, "`input` has no text"),
        (RESPONSES, {"input": user({"type": "input_file", "file_url": "file:///a"})}, "is a URL"),
        (MESSAGES, {"thread": {"type": "create"}}, "`thread`"),
        (MESSAGES, {"mcp_servers": [{}]}, "`mcp_servers`"),
        (
            MESSAGES,
            {"messages": user({"type": "image", "source": {"type": "url", "url": "http://a/"}})},
            "is a URL",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(read, route, fields, named):
    with pytest.raises(Failure) as refused:
        read(route, **fields)
    assert refused.value.status in (400, 404)
    assert named in refused.value.body["error"]["message"]


def test_one_conversation_is_the_same_in_every_dialect(read):
    def function(key, path):
        return {"id": key, "function": {"name": "ls", "arguments": f'{{ "in":"{path}","n":1.0}}'}}

    schema = {"type": "object", "required": ["a"]}
    chat = read(
        messages=[
            {"role": "system", "content": "Rules"},
            {"role": "developer", "content": "More"},
            *user({"type": "text", "text": "half \ud83d"}, {"type": "image_url", "image_url": PNG}),
            {"role": "assistant", "content": "So", "tool_calls": [function(k, k) for k in "ab"]},
            {"role": "tool", "tool_call_id": "b", "content": "b.txt"},
        ],
        tools=[TOOL],
        tool_choice=TOOL,
        parallel_tool_calls=False,
        response_format={"type": "json_schema", "json_schema": {"schema": schema}},
    )
    assert chat.system == "Rules\n\nMore"
    assert chat.messages == (
        Message("user", ("half \ufffd",), (File("image.png", "image/png", b"\0"),)),
        Message("assistant", ("So",), calls=tuple(Call("ls", {"in": k, "n": 1}) for k in "ab")),
        Message("tool", ("b.txt",), result_of=(2, "ls")),
    )
    text, image = {"type": "input_text", "text": "half \ud83d"}, {"type": "input_image"}
    responses = read(
        RESPONSES,
        instructions="Rules",
        input=[
            {"role": "developer", "content": "More"},
            *user(text, {**image, "image_url": PNG}),
            {"type": "reasoning", "summary": []},
            {
                "role": "assistant",
                "content": [{"type": "output_text", "text": "<think>Hm</think>\nSo"}],
            },
            *({"type": "function_call", "call_id": k, **function(k, k)["function"]} for k in "ab"),
            {"type": "function_call_output", "call_id": "b", "output": "b.txt"},
        ],
        tools=[{"type": "function", **LS}, {"type": "web_search"}],
        tool_choice={"type": "function", "name": "ls"},
        parallel_tool_calls=False,
        text={"format": {"type": "json_schema", "schema": schema}},
        store=False,
    )
    source = {"type": "base64", "media_type": "image/png", "data": "AA=="}
    uses = [{"type": "tool_use", "id": k, "name": "ls", "input": {"n": 1, "in": k}} for k in "ab"]
    said = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "So\n"}, *uses]
    messages = read(
        MESSAGES,
        system="Rules\n\nMore",
        messages=[
            *user({**text, "type": "text"}, {"type": "image", "source": source}),
            {"role": "assistant", "content": said},
            *user({"type": "tool_result", "tool_use_id": "b", "content": "b.txt"}),
        ],
        tools=[{"name": "ls", "input_schema": {}}],
        tool_choice={"type": "tool", "name": "ls", "disable_parallel_tool_use": True},
        output_config={"format": {"type": "json_schema", "schema": schema}},
    )
    assert chat.digest == responses.digest == messages.digest


def test_requests_that_differ_in_any_demand_do_not_share_an_answer(read):
    variants = [
        {},
        {"tools": [TOOL]},
        {"tools": [TOOL], "tool_choice": "required"},
        {"response_format": {"type": "json_object"}},
        {"model": "chatgpt-web/gpt-5.2"},
        {"model": "chatgpt-web/auto:high"},
    ]
    assert len({read(**fields).digest for fields in variants}) == len(variants)


@pytest.mark.parametrize(
    ("given", "name"),
    [("../../etc/a.pdf", "a.pdf"), ("C:\\x\\b?.pdf", "b_.pdf"), ("..", "file.pdf"), ("c", "c.pdf")],
)
def test_a_files_name_is_never_a_path(read, given, name):
    file = {"filename": given, "file_data": "data:application/pdf;base64,QU\nJD"}
    (message,) = read(messages=user({"type": "file", "file": file})).messages
    assert message.files == (File(name, "application/pdf", b"ABC"),)
