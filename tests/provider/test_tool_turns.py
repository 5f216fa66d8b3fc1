"""What the site is sent in the course of an agent's loop."""

import dataclasses
import math
from pathlib import Path

import pytest

from dual_bridge.config.load import with_changes
from dual_bridge.core.prompt import Options
from dual_bridge.core.turn import ToolUse, TurnState
from dual_bridge.core.uploads import FileLimits
from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Call, Toolset
from dual_bridge.provider.transcript import File, Message
from tests.engine.fake import Reply, problem
from tests.provider.site import transcript
from tests.provider.toolbox import TOOLS, call, tool

LESSON = "===== client tools"


async def served(provider, *messages, tools=TOOLS, **more):
    async with provider.ask(transcript(*messages, tools=tools, **more)) as job:
        return await job.wait()


def contents(prompt):
    return {each.name: Path(each.path).read_bytes() for each in prompt.attachments}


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


async def test_an_answer_that_runs_away_is_stopped_and_its_conversation_goes_on(
    sites, autojump_clock
):
    qwen, first = sites["qwen"], call("view", file="a")
    qwen.script(Reply(previews=(first, f"{first}\n[RESULT 1]\nint"), answer_s=math.inf))
    async with sites.provider() as provider:
        made = await served(provider, "Look")
        await served(provider, "Look", *ran(made, "long a;"))
    assert (made.calls, made.notes[0].code) == ((Call("view", {"file": "a"}),), "RAN_AWAY")
    assert (qwen.stops, qwen.overlaps, len(set(qwen.urls))) == (1, 0, 1)


@pytest.mark.parametrize(
    ("state", "error"), [(TurnState.STOPPED, None), (TurnState.INCOMPLETE, problem("STREAM_CUT"))]
)
async def test_a_whole_call_in_an_answer_that_did_not_complete_is_not_delivered(
    sites, autojump_clock, state, error
):
    sites["qwen"].script(Reply(call("today"), state, error))
    async with sites.provider() as provider:
        assert (await served(provider, "Date?")).code == ("STREAM_CUT" if error else "STOPPED")


async def test_native_calls_are_calls_and_the_sites_own_tools_are_noted(sites, autojump_clock):
    native = ToolUse(calls=(("view", '{"file": "a"}'), ("today", "")), lead_in="So. ", refused=True)
    empty = {"tools": native.model_copy(update={"lead_in": ""}), "confirmed": True}
    sites["qwen"].script(
        Reply("So. I have no such tool.", more={"tools": native}),
        Reply("", TurnState.FAILED, problem("EMPTY_RESPONSE"), more=empty),
        Reply("The folder is empty.", more={"tools": ToolUse(ran=("python",))}),
    )
    async with sites.provider() as provider:
        told, silent, own = [await served(provider, f"Look {n}") for n in range(3)]
    assert told.calls == silent.calls == (Call("view", {"file": "a"}), Call("today", {}))
    assert (told.text, silent.text) == ("So.", "")
    assert "python" in own.notes[0].in_english


async def test_only_the_files_of_new_messages_are_uploaded(sites, autojump_clock):
    qwen = sites["qwen"]
    qwen.set_state(qwen.status.state, file_limits=FileLimits(types=("image/*",)))
    red, blue, green = (File("image.png", "image/png", data) for data in (b"r", b"b", b"g"))
    first, second = Message("user", ("Which?",), (red, blue, red)), Message("user", (), (green,))
    async with sites.provider() as provider:
        await served(provider, first, tools=Toolset())
        await served(provider, first, "qwen answer 1", second, tools=Toolset())
    uploads = [contents(p) for p in qwen.prompts]
    assert uploads == [
        {"image.png": b"r", f"image-{blue.sha256[:8]}.png": b"b"},
        {"image.png": b"g"},
    ]
    assert (qwen.sent[0], len(set(qwen.urls))) == ("Which?", 1)


@pytest.mark.parametrize("setting", ["serve.temporary", "options.qwen.temporary"])
async def test_the_model_and_temporary_mode_go_with_every_send(sites, autojump_clock, setting):
    qwen = sites["qwen"]
    qwen.script("Saved", call("view"), "A", "B")
    async with sites.provider() as provider:
        await served(provider, "1")
    sites.config = with_changes(sites.config, {setting: True})
    async with sites.provider() as provider:
        await served(provider, "1", "Saved", "2", model="Max", effort="Fast")
        await served(provider, "1", "Saved", "2", "A", "3")
    chosen = Options(model="Max", effort="Fast", temporary=True)
    assert [p.options for p in qwen.prompts] == [Options(), chosen, chosen, Options(temporary=True)]
    assert ["Saved" in prompt for prompt in qwen.sent] == [False, True, False, False]
    assert not any(qwen.opened)
