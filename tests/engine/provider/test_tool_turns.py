"""What the site is sent in the course of an agent's loop."""

import dataclasses

from dual_bridge.engine.provider.schema import Schema
from dual_bridge.engine.provider.tools import Call, Toolset
from dual_bridge.engine.provider.transcript import Message
from tests.engine.provider.site import transcript
from tests.engine.provider.toolbox import TOOLS, call, tool

LESSON = "===== client tools"


async def served(provider, *messages, tools=TOOLS, **more):
    async with provider.ask(transcript(*messages, tools=tools, **more)) as job:
        return await job.wait()


def ran(made, result):
    return (
        Message("assistant", (made.text,), calls=made.calls),
        Message("tool", (result,), result_of=(1, made.calls[0].name)),
    )


async def test_tools_are_taught_once_even_across_a_restart(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.script(call("view", file="a", lines=2), "Done")
    async with sites.provider() as provider:
        made = await served(provider, "Look at a")
    reordered = dataclasses.replace(made, calls=(Call("view", {"lines": 2.0, "file": "a"}),))
    async with sites.provider() as provider:
        assert (await served(provider, "Look at a", *ran(reordered, "int a;"))).text == "Done"
    assert [LESSON in prompt for prompt in qwen.sent] == [True, False]
    assert "[RESULT 1]\nint a;\n[/RESULT]" in qwen.sent[1]
    assert ("Look at a" in qwen.sent[1], len(set(qwen.urls))) == (False, 1)


async def test_other_tools_are_taught_in_the_same_conversation(sites, autojump_clock):
    qwen, more = sites["qwen"], Toolset((*TOOLS.offered, tool("fetch")))
    qwen.script("A", "B", "C", "D")
    async with sites.provider() as provider:
        await served(provider, "1", tools=Toolset())
        await served(provider, "1", "A", "2")
        await served(provider, "1", "A", "2", "B", "3", tools=more)
        await served(provider, "1", "A", "2", "B", "3", "C", "4", tools=Toolset())
    assert [LESSON in prompt for prompt in qwen.sent] == [False, True, True, False]
    assert ("No tool" in qwen.sent[3], len(set(qwen.urls))) == (True, 1)


async def test_a_call_with_other_arguments_is_another_conversation(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.script(call("view", file="a"))
    async with sites.provider() as provider:
        made = await served(provider, "Look")
        edited = dataclasses.replace(made, calls=(Call("view", {"file": "b"}),))
        await served(provider, "Look", *ran(edited, "int b;"))
    assert qwen.urls[0] != qwen.urls[1]
    assert call("view", file="b") in qwen.sent[1]


async def test_a_bad_call_is_asked_again_in_its_conversation(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.script(call("view"), call("look", file="a"), call("view", file="a"))
    async with sites.provider() as provider:
        made = await served(provider, "Look")
        await served(provider, "Look", *ran(made, "int a;"))
    assert (made.calls, made.notes[0].code) == ((Call("view", {"file": "a"}),), "ASKED_AGAIN")
    assert "'file' is a required property" in qwen.sent[1]
    assert "no client tool is named 'look'" in qwen.sent[2]
    assert (len(qwen.sent), len(set(qwen.urls))) == (4, 1)


async def test_after_two_corrections_it_fails_and_a_retry_sends_nothing(sites, autojump_clock):
    output = Schema.of({"type": "object"})
    async with sites.provider() as provider:
        results = [await served(provider, "Hi", output=output) for _ in range(2)]
    assert ([each.code for each in results], len(sites["qwen"].sent)) == (["BAD_OUTPUT"] * 2, 3)
