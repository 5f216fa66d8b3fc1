"""Coding agents do a real task. The mock site plays the model's part from a script."""

import os
import shlex
import sys

import pytest

from dual_bridge.mocks import Cut, Reply, Think
from tests.outside.clients.agents import MODEL, Codex, Harness, Opencode
from tests.provider.toolbox import call
from tests.server.serving import TOKEN

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]

BROKEN, FIXED = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
TEST = 'from calc import add\nassert add(2, 3) == 5\nprint("sum is", add(2, 3))\n'
PATCH = """\
*** Begin Patch
*** Update File: calc.py
@@
-    return a - b
+    return a + b
*** End Patch"""
RUN = shlex.join([os.path.realpath(sys.executable), "test_calc.py"])
STEPS = {
    Codex: [
        call("exec_command", cmd="cat calc.py") + call("exec_command", cmd="cat test_calc.py"),
        call("exec_command", cmd=f"apply_patch <<'END'\n{PATCH}\nEND"),
        call("exec_command", cmd=RUN),
    ],
    Opencode: [
        call("read", filePath="calc.py") + call("read", filePath="test_calc.py"),
        call("apply_patch", patchText=PATCH),
        call("bash", command=RUN),
    ],
    Harness: [
        call("read", file_path="calc.py") + call("read", file_path="test_calc.py"),
        call("edit", file_path="calc.py", old_string="a - b", new_string="a + b"),
        call("bash", command=RUN, description="Run the test"),
    ],
}


def with_tools(site):
    """The prompts of the task. An agent's request for a title offers no tools."""
    return [prompt for prompt in site.records.prompts if "[CALL]" in prompt.text]


def play(site, *replies):
    script = iter(replies)
    site.answer_with(lambda prompt: next(script, "Unasked") if "[CALL]" in prompt.text else "Title")


@pytest.mark.parametrize("kind", STEPS)
def test_an_agent_fixes_a_bug_in_one_conversation_and_resends_no_cut_answer(
    kind, workplace, site, url
):
    (workplace.folder / "calc.py").write_text(BROKEN)
    (workplace.folder / "test_calc.py").write_text(TEST)
    read, edit, run = STEPS[kind]
    damaged = edit.replace('"}}', "}}")
    play(site, Reply(Think("Hm."), f"I will look.\n{read}"), damaged, edit, run, "It is fixed.")
    agent = kind(workplace, url)

    done = agent.say("Fix calc.py")
    assert (done.returncode, "It is fixed." in done.stdout) == (0, True)
    assert (workplace.folder / "calc.py").read_text() == FIXED
    first, files, correction, _, tested = prompts = with_tools(site)
    assert len({prompt.conversation for prompt in prompts}) == 1
    assert [prompt for prompt in prompts if "client tools\n" in prompt.text] == [first]
    assert ("return a - b" in files.text, "add(2, 3)" in files.text) == (True, True)
    assert "could not use" in correction.text
    assert ("sum is 5" in tested.text, "Fix calc.py" in tested.text) == (True, False)

    play(site, Reply("Half", Cut()))
    cut = agent.say("Now add a docstring")
    said = cut.stdout + cut.stderr
    assert (cut.returncode != 0, "cut off" in said, "Half" in said) == (True, True, False)
    assert len(with_tools(site)) == len(prompts) + 1


def test_aider_makes_an_edit(workplace, site, url):
    (workplace.folder / "calc.py").write_text(BROKEN)
    # Without this file it downloads a price list.
    workplace.configure(".aider/caches/model_prices_and_context_window.json", '{"none": {}}')
    site.script(f"calc.py\n```\n{FIXED}```\n")
    off = ("analytics", "check-update", "show-release-notes", "show-model-warnings", "git")
    flags = ["--model", f"openai/{MODEL}", *(f"--no-{name}" for name in off), "--no-detect-urls"]
    env = {"OPENAI_API_BASE": url, "OPENAI_API_KEY": TOKEN, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    workplace.run("aider", "aider", *flags, "calc.py", "--message", "Fix add", env=env)
    assert (workplace.folder / "calc.py").read_text() == FIXED
    assert len(site.records.prompts) == 1
