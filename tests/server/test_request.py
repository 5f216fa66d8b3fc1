import json

import pytest

from dual_bridge.engine.provider.transcript import Message
from dual_bridge.server.failure import Failure
from dual_bridge.server.models import Models
from dual_bridge.server.request import SAMPLING, parse
from tests.engine.fake import make_config

HI = {"role": "user", "content": "Hi"}
TOOL = {"type": "function", "function": {"name": "ls", "parameters": {}}}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}


@pytest.fixture
def read(home):
    unmarked = {"sites__qwen__capture": "dom", "sites__qwen__done": []}
    models = Models(make_config(home, **unmarked).profiles)

    def read(*, ignore_sampling=False, **fields):
        body = {"model": "chatgpt-web/auto", "messages": [HI], **fields}
        return parse(json.dumps(body).encode(), models, ignore_sampling=ignore_sampling).transcript

    return read


def test_tool_schemas_limits_and_bookkeeping_are_accepted(read):
    harness = read(
        tools=[TOOL],
        tool_choice="auto",
        store=False,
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
    assert (harness.digest, harness.offers_tools) == (read().digest, True)


@pytest.mark.parametrize("name", SAMPLING)
def test_a_sampling_option_is_refused_by_name_with_the_flag_that_ignores_it(read, name):
    with pytest.raises(Failure) as refused:
        read(**{name: 0})
    error = refused.value.body["error"]
    assert (refused.value.status, error["param"]) == (400, name)
    assert name in error["message"]
    assert "--ignore-sampling" in error["message"]
    assert read(ignore_sampling=True, **{name: 0}) == read()


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"messages": [{"role": "user", "content": [IMAGE]}]}, "image_url"),
        ({"messages": [{"role": "tool", "content": [{"type": "file"}]}, HI]}, "file"),
        ({"tools": [TOOL], "tool_choice": "required"}, "tool_choice"),
        ({"tools": [TOOL], "tool_choice": TOOL}, "tool_choice"),
        ({"function_call": {"name": "ls"}}, "function_call"),
        ({"n": 2}, "`n`"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"messages": []}, "`messages`"),
        ({"messages": "Hi"}, "`messages`"),
        ({"messages": [{"role": "user", "content": " "}]}, "no text"),
        ({"messages": [{"role": "robot", "content": "Hi"}]}, "messages[0].role"),
        ({"messages": [{"role": "user", "content": 5}]}, "messages[0].content"),
        ({"messages": [{"role": "user", "content": [{"type": "text"}]}]}, "content[0].text"),
        ({"model": None}, "`model`"),
        ({"model": "gpt-5"}, "chatgpt-web/auto"),
        ({"model": "qwen-web/auto"}, "`done` under [sites.qwen]"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(read, fields, named):
    with pytest.raises(Failure) as refused:
        read(ignore_sampling=True, **fields)
    assert refused.value.status in (400, 404)
    assert named in refused.value.body["error"]["message"]


def test_every_form_of_message_becomes_text(read):
    call = {"id": "1", "type": "function", "function": {"name": "ls", "arguments": "{}"}}
    parts = [{"type": "text", "text": "One"}, {"type": "text", "text": "half \ud83d"}]
    transcript = read(
        messages=[
            {"role": "system", "content": "Rules"},
            {"role": "developer", "content": "More rules"},
            {"role": "user", "content": parts},
            {"role": "assistant", "content": None, "tool_calls": [call], "reasoning_content": " "},
            {"role": "tool", "tool_call_id": "1", "content": "a.txt"},
        ]
    )
    assert transcript.system == "Rules\n\nMore rules"
    assert transcript.messages == (
        Message("user", "One\nhalf \ufffd"),
        Message("assistant", '[tool call] {"name": "ls", "arguments": "{}"}'),
        Message("tool", "a.txt"),
    )
