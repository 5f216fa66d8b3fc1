"""`serve` with real clients on their default retry settings, judged by the site's records."""

import json
import re

import pytest

from dual_bridge.mocks import Cut, Fail, Pause, Reply
from tests.outside.programs import installed, run
from tests.server.serving import TOKEN, start_serve

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]

LLM_MODELS = """\
- model_id: chatgpt-web
  model_name: chatgpt-web/auto
  api_base: {url}
  api_key_name: dual-bridge
"""
DSH_PATCH = """\
- id: llm-pi-ai
  config:
    providers:
      bridge:
        api: openai-completions
        baseURL: {url}
        apiKeyEnv: DUAL_BRIDGE_TOKEN
        models: [{{id: chatgpt-web/auto}}]
        {more}
- id: agent-default-model
  config: {{provider: bridge, model: chatgpt-web/auto}}
"""


@pytest.fixture
def site(rig):
    # With no memory of failures, a resend would show in the site's records.
    rig.configure({"timeouts.resume_s": 0.2, "serve.failure_memory_s": 0})
    return rig.site("chatgpt")


def test_llm(rig, site, tmp_path):
    _, url = start_serve(rig)
    (tmp_path / "extra-openai-models.yaml").write_text(LLM_MODELS.format(url=url))

    def llm(*arguments):
        env = {"LLM_USER_PATH": str(tmp_path)}
        return run(installed("clients", "llm"), *arguments, cwd=tmp_path, env=env)

    assert llm("keys", "set", "dual-bridge", "--value", TOKEN).returncode == 0
    turns = [
        llm("-m", "chatgpt-web", "-s", "Be brief.", "One"),
        llm("-c", "Two"),
        llm("-c", "--no-stream", "Three"),
    ]
    assert [(turn.returncode, turn.stdout) for turn in turns] == [
        (0, f"chatgpt answer {n}\n") for n in (1, 2, 3)
    ]
    assert site.records.texts[1:] == ["Two", "Three"]
    assert len({prompt.conversation for prompt in site.records.prompts}) == 1

    for count, flags in enumerate([(), ("--no-stream",)], start=4):
        site.script(Reply("Half", Cut()))
        cut = llm("-c", *flags, "Cut")
        assert (cut.returncode, "Half" in cut.stdout) == (1, False)
        assert "cut short" in cut.stderr
        assert len(site.records.prompts) == count


class Harness:
    def __init__(self, url, folder, more=""):
        self._folder = folder
        self._session = None
        folder.mkdir()
        (folder / "patch.yml").write_text(DSH_PATCH.format(url=url, more=more))

    def say(self, text):
        env = {
            "DSH_HOME": str(self._folder.with_name("dsh-home")),
            "DSH_TELEMETRY_DISABLED": "1",
            "DUAL_BRIDGE_TOKEN": TOKEN,
        }
        flags = ["--profile", "headless", "--patch", "patch.yml", "--json"]
        flags += ["--session-id", self._session] if self._session else []
        done = run(installed("clients", "dsh"), *flags, text, cwd=self._folder, env=env)
        print(done.stdout, done.stderr)
        self._session = re.search(r'"sessionId": ?"([^"]+)"', done.stdout)[1]
        return done


def asked(site, question):
    """The prompts that name this question as the one to answer. A title request does not."""
    named = f"the one to answer\n{question}\n"
    return [p for p in site.records.prompts if named in p.text or p.text == question]


def answering(site, replies):
    """By content, since the harness's request for a title races its first turn."""

    def answer(prompt):
        for question, reply in replies.items():
            if f"the one to answer\n{question}\n" in prompt.text or prompt.text == question:
                return reply
        return "A title"

    site.answer_with(answer)


def test_deepseek_harness(rig, site, tmp_path):
    whole = {"First question": "Alpha", "Second question": "Beta", "Third question": "Gamma"}
    failing = {"Cut question": Reply("Half", Cut()), "Capped question": Reply(Fail("cap"))}
    answering(site, {**whole, **failing, "Last question": "Omega"})
    _, url = start_serve(rig)
    harness = Harness(url, tmp_path / "work")

    for question, answer in whole.items():
        done = harness.say(question)
        assert (done.returncode, json.dumps(answer) in done.stdout) == (0, True)
    (first,), (second,), (third,) = (asked(site, question) for question in whole)
    assert first.conversation == second.conversation == third.conversation
    assert "First question" not in second.text + third.text

    for question in failing:
        done = harness.say(question)
        assert done.returncode != 0
        assert "Half" not in done.stdout
        assert len(asked(site, question)) == 1

    assert '"Omega"' in harness.say("Last question").stdout
    (last,) = asked(site, "Last question")
    assert last.conversation != first.conversation
    assert all(text in last.text for text in ("Alpha", "Gamma", "Cut question"))


def test_keep_alives_hold_back_the_harnesss_idle_timer(rig, site, tmp_path):
    rig.configure({"serve.keep_alive_s": 0.05, "serve.disconnect_grace_s": 0})
    answering(site, {"Slow question": Reply(Pause(8), "At last")})
    _, url = start_serve(rig)
    done = Harness(url, tmp_path / "work", "streamIdleTimeoutMs: 3000").say("Slow question")
    assert (done.returncode, '"At last"' in done.stdout) == (0, True)
    assert [prompt.outcome for prompt in asked(site, "Slow question")] == ["finished"]
