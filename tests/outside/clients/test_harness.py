"""DeepSeek Harness over several turns, failures and a long silence."""

import json

import pytest

from dual_bridge.mocks import Fail, Pause, Reply
from tests.outside.clients.agents import Harness
from tests.server.serving import start_serve

pytestmark = [pytest.mark.outside, pytest.mark.timeout(600)]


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


def test_deepseek_harness(workplace, site, url):
    whole = {"First question": "Alpha", "Second question": "Beta"}
    failing = {"Capped question": Reply(Fail("cap"))}
    answering(site, {**whole, **failing, "Last question": "Omega"})
    harness = Harness(workplace, url)

    for question, answer in whole.items():
        done = harness.say(question)
        assert (done.returncode, json.dumps(answer) in done.stdout) == (0, True)
    (first,), (second,) = (asked(site, question) for question in whole)
    assert first.conversation == second.conversation
    assert "First question" not in second.text

    for question in failing:
        done = harness.say(question)
        assert done.returncode != 0
        assert len(asked(site, question)) == 1

    assert '"Omega"' in harness.say("Last question").stdout
    (last,) = asked(site, "Last question")
    assert last.conversation != first.conversation
    assert all(text in last.text for text in ("Alpha", "Beta", "Capped question"))


def test_keep_alives_hold_back_the_harnesss_idle_timer(rig, site, workplace):
    rig.configure({"serve.keep_alive_s": 0.05, "serve.disconnect_grace_s": 0})
    answering(site, {"Slow question": Reply(Pause(8), "At last")})
    _, url = start_serve(rig)
    done = Harness(workplace, url, "streamIdleTimeoutMs: 3000").say("Slow question")
    assert (done.returncode, '"At last"' in done.stdout) == (0, True)
    assert [prompt.outcome for prompt in asked(site, "Slow question")] == ["finished"]
