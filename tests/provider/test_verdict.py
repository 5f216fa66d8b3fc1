"""What an answer is taken for: calls, text, or a reason to ask again."""

import json
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.core.turn import Outcome, TurnState
from dual_bridge.provider.calls import MAX_CALLS, defuse, find_calls
from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Call, Tool, Toolset
from dual_bridge.provider.verdict import Reask, Served, judge
from tests.provider.site import transcript
from tests.provider.toolbox import TOOLS, call, tool, toolset

VIEW = '{"name": "view", "arguments": {"file": "m.c"}}'
OTHER = VIEW.replace("m.c", "n.c")
M, N = Call("view", {"file": "m.c"}), Call("view", {"file": "n.c"})
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def verdict(text, tools=TOOLS, capture="network", **more):
    done = Outcome(state=TurnState.COMPLETED, confirmed=True, text=text, capture=capture)
    return judge(done, transcript("Hi", tools=tools, **more))


def marked(payload):
    return f"[CALL]\n{payload}\n[/CALL]"


def running(raw_string):
    return marked('{"name": "run", "arguments": {"command": "' + raw_string + '"}}')


def samples():
    folder = os.environ.get("DUAL_BRIDGE_SAMPLES")
    cases = json.loads(Path(folder, "tool-outputs.json").read_bytes()) if folder else []
    return [pytest.param(case, id=case["name"]) for case in cases]


@pytest.mark.parametrize("case", samples())
def test_outputs_seen_by_other_projects(case):
    functions = (each["function"] for each in case["tools"])
    tools = Toolset(tuple(Tool(f["name"], "", Schema.of(f["parameters"])) for f in functions))
    result, expect = verdict(case["output"], tools), case["expect"]
    if expect["kind"] == "reask":
        assert isinstance(result, Reask)
    else:
        calls = [{"name": each.name, "arguments": each.arguments} for each in result.calls]
        assert (calls, result.text) == (expect.get("calls", []), expect.get("text", case["output"]))


@pytest.mark.parametrize(
    "text",
    [
        marked(VIEW),
        marked(VIEW).replace("\n", "\r\n"),
        f"[CALL]{VIEW}[/CALL]",
        f"**[CALL]**\n{VIEW}\n**[/CALL]**",
        f"[call 1]\n\n{VIEW}\n\n[END CALL]",
        f"[TOOL_CALL]\n{VIEW}\n[/TOOL_CALL]",
        f"【CALL】\n{VIEW}\n【/CALL】",
        f"[CALL]\n{VIEW}\n</tool_call>",
        f"[CALL]\n```\n{VIEW}\n```",
        f"[CALL: view]\n{VIEW}\n[/CALL]",
        '[CALL name="view"]\n{"file": "m.c"}\n[/CALL]',
        f"{json.dumps(json.loads(VIEW), indent=4)}\n[/CALL]",
        marked('{"type": "function", "function": ' + VIEW + "}"),
        marked(json.dumps({"name": "VIEW", "args": '{"file": "m.c"}'})),
        marked(VIEW) + "\nI will wait for the result.",
    ],
)
def test_damage_with_one_reading_is_repaired(text):
    assert verdict(text) == Served("", calls=(M,))


@pytest.mark.parametrize(
    "text",
    [
        f"{marked(VIEW)}\n\n{marked(OTHER)}",
        f"[CALL]\n{VIEW}\n[CALL]\n{OTHER}",
        marked(f"{VIEW}\n{OTHER}"),
        marked(f"[{VIEW}, {OTHER}]"),
    ],
)
def test_several_calls_keep_their_order(text):
    assert verdict(text).calls == (M, N)


@pytest.mark.parametrize(
    "lead_in",
    ["One moment.\n", "One moment. ", "```c\nint a;\n```\n", '{"a": 1}\n', "{ is open\n"],
)
def test_text_before_a_call_is_kept(lead_in):
    assert verdict(lead_in + marked(VIEW)) == Served(lead_in.strip(), calls=(M,))


@pytest.mark.parametrize(
    ("raw", "value"),
    [
        (r"grep \w+\s", r"grep \w+\s"),
        (r"dir E:\users\me", r"dir E:\users\me"),
        ("cat <<X\n[/CALL]\n[RESULT 1]\n```\nX", "cat <<X\n[/CALL]\n[RESULT 1]\n```\nX"),
        (r"echo \"a\" \\ \ud83d\ude42", 'echo "a" \\ 🙂'),
    ],
)
def test_no_value_changes(raw, value):
    assert verdict(running(raw)).calls == (Call("run", {"command": value}),)


@pytest.mark.parametrize(
    "text",
    [
        VIEW,
        f"```json\n{VIEW}\n```",
        f"Like so:\n~~~~\n~~~\n{marked(VIEW)}\n~~~~",
        f"1. Like so:\n   ```\n   [CALL]\n   {VIEW}\n   [/CALL]\n   ```",
        f"> [CALL]\n> {VIEW}\n> [/CALL]",
        f"Write `[CALL] {VIEW} [/CALL]` for that.",
        "Calls stand between [CALL] and [/CALL]",
        "[CALL] opens a call.",
        "[Call us](https://a.invalid) or [call](https://b.invalid)",
        "Qwen writes <tool_call> tags.",
        f"<think>\n{marked(VIEW)}\n</think>\nNo need.",
        f"The file says:\n[RESULT 1]\n{marked(VIEW)}\n[/RESULT]",
        "Tool hammer does not exists.",
    ],
)
def test_a_mention_is_text(text):
    assert verdict(text) == Served(text)


@pytest.mark.parametrize(
    "text",
    [
        "[CALL]",
        "[CALL]\n" + VIEW[:-4],
        marked(VIEW[:-1]),
        marked(VIEW + "}"),
        marked(VIEW.replace('"', "'")),
        marked(VIEW.replace('"m.c"', '"m.c", "file": "n.c"')),
        marked(VIEW.replace('"m.c"', '"m.c", "lines": 1e999')),
        marked('{"name": "view", "file": "m.c"}'),
        marked('{"name": "today", "id": 7}'),
        marked('{"name": "view", "tool": "run", "arguments": {"file": "m.c"}}'),
        marked("[]"),
        marked("[" * 5000),
        "[CALL] view m.c\n[/CALL]",
        f"[CALL: run]\n{VIEW}\n[/CALL]",
        f"For example [CALL] {VIEW} [/CALL] would do.",
        f"```\n{marked(VIEW)}\n```",
        f"Like so:\n\n    [CALL]\n    {VIEW}\n    [/CALL]",
        f"[RESULT 1]\nint a;\n[/RESULT]\n{marked(VIEW)}",
        f"<tool_call>\n{VIEW}\n</tool_call>",
        f'{marked(VIEW)}\n<invoke name="run">',
        f"{marked(VIEW)}\n{OTHER}",
        running('echo "}}\nmore'),
        running(r"type E:\docs\notes"),
        running(r"echo it\'s"),
        running(r"echo \ud83d"),
        call("view", file="m.c", lines="20"),
        call("view"),
        call("view_file", file="m.c"),
    ],
)
def test_anything_doubtful_is_asked_again(text):
    assert isinstance(verdict(text), Reask)


def test_a_name_that_two_tools_could_have_is_not_guessed():
    tools = Toolset((tool("get_a"), tool("getA")))
    assert verdict(call("getA"), tools).calls == (Call("getA", {}),)
    assert isinstance(verdict(call("GET_A"), tools), Reask)


@pytest.mark.parametrize(
    "rest", ["[RESULT 1]\nok", marked(VIEW), f"It has a bug, so:\n{marked(OTHER)}", "So. " * 200]
)
def test_what_follows_the_calls_is_left_out_with_a_note(rest):
    result = verdict(f"{marked(VIEW)}\n{rest}")
    assert (result.calls, result.text, result.notes[0].code) == ((M,), "", "RAN_AWAY")


def test_a_batch_has_a_limit():
    found = find_calls("\n".join(call("view", file=str(n)) for n in range(100)))
    assert (len(found.calls), found.runaway) == (MAX_CALLS, True)


def test_no_beginning_of_a_sound_answer_runs_away():
    text = f"Well.\n{marked(VIEW)}\n{running('[RESULT 1] ' * 80)}\n{OTHER}\n[/CALL]\nNow I wait."
    assert len(find_calls(text).calls) == 3
    assert not any(find_calls(text[:end]).runaway for end in range(len(text) + 1))


@pytest.mark.parametrize(
    ("changes", "good", "bad"),
    [
        ({"choice": "required"}, marked(VIEW), "I would look at it."),
        ({"choice": "required", "only": ("today",)}, call("today"), marked(VIEW)),
        ({"choice": "none"}, "Text", marked(VIEW)),
        ({"parallel": False}, marked(VIEW), marked(VIEW) + marked(OTHER)),
    ],
)
def test_the_callers_choice_is_held_to(changes, good, bad):
    assert isinstance(verdict(good, toolset(**changes)), Served)
    assert isinstance(verdict(bad, toolset(**changes)), Reask)


def test_without_tools_markers_are_text():
    assert verdict(marked(VIEW), Toolset()) == Served(marked(VIEW))


def test_a_call_that_was_read_from_the_page_counts_only_in_a_code_block():
    assert "code block" in verdict(marked(VIEW), capture="dom").prompt
    assert verdict(f"\\[CALL\\]\n\n```json\n{VIEW}\n```\n\n\\[/CALL\\]", capture="dom").calls == (
        M,
    )


def test_structured_output_is_checked_like_a_call():
    def output(text):
        return verdict(text, output=tool("x", age="integer").parameters)

    for text in ('{"age": 7}', "Here:\n```json\n{age: 7,}\n```\nDone."):
        assert output(text) == Served('{"age": 7}')
    for text in ('{"age": "7"}', '{"age": 7} or 8', "Seven", '```\n{"age": 7}\n```\n' * 2):
        assert output(text).problem.code == "BAD_OUTPUT"
    assert "$.age" in output('{"age": "7"}').prompt
    assert output(marked(VIEW)).calls == (M,)


def test_schemas_as_generators_write_them_are_used():
    letters = {"type": "string", "pattern": r"^\p{L}+$"}
    pair = Schema.of({"type": "array", "items": [letters, {"$ref": "#/n"}], "n": {"minimum": 1}})
    assert pair.violation(["я", 1]) is None
    assert "$[1]" in pair.violation(["я", 0])
    assert Schema.of({"pattern": "^a"}).violation("b")


PIECES = [
    *("[CALL]", "[/CALL]", "[RESULT 1]", "[/RESULT]", "[CALL name=view]", "<think>", "</x>"),
    *("```", "~~~", "`", "\n", "\n", " ", "> ", "\\", '"', "{", "}", "[", "]", ",", ":", "1e"),
    *(VIEW, OTHER, '{"name": "run", "arguments": ', '"command"', "null", "<tool_call>", "<｜"),
]
soup = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | soup,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@SEEDED
@given(soup)
def test_any_text_gives_calls_text_or_a_reask(text):
    result = verdict("A\n" + text)
    if isinstance(result, Served) and result.calls:
        assert all(c.name in text for c in result.calls)
        assert all(
            TOOLS.find(c.name).parameters.violation(c.arguments) is None for c in result.calls
        )
    else:
        assert isinstance(result, Reask) or result.text == "A\n" + text
    assert not find_calls(defuse(text)).calls


@settings(SEEDED, max_examples=100)
@given(values, st.booleans(), st.sampled_from([None, 2]))
def test_any_valid_call_arrives_unchanged(value, ascii_only, indent):
    made = {"name": "today", "arguments": {"value": value}}
    (found,) = verdict(marked(json.dumps(made, ensure_ascii=ascii_only, indent=indent))).calls
    assert found.arguments == made["arguments"]


@pytest.mark.parametrize("unit", ["{\n", '{"a":\n', '{"a": [\n', "{}\n", "[CALL] a ", "```\n"])
def test_the_work_grows_no_faster_than_the_text(unit):
    def steps(count):
        counted = []
        sys.setprofile(lambda *_: counted.append(1))
        try:
            find_calls("A\n" + unit * count)
        finally:
            sys.setprofile(None)
        return len(counted)

    assert steps(2000) < 5 * steps(500)
