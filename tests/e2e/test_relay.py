"""The real command, a real browser, and the mock servers as the judge."""

import json
import os
from pathlib import Path

import pytest

from dual_bridge.mocks import Cut, Fail, Gate, Image, Raw, Reply

RELAY = ("relay", "--yes", "--json", "--debounce-ms", "0")
CAPTURES = os.environ.get("DUAL_BRIDGE_CAPTURES")


def both(rig, **chatgpt_options):
    return rig.open("qwen"), rig.open("chatgpt", **chatgpt_options)


def test_two_background_tabs_relay_foreign_text_unchanged_up_to_the_limit(windowed_rig):
    qwen, chatgpt = both(windowed_rig, layout="shell")
    assert qwen.evaluate("document.hidden") and chatgpt.evaluate("document.hidden")
    answers = [
        "-1 is not a prefix here",
        "/stop is no command",
        "@notes.txt is no file",
        "$& `a` ${x} </script>\u2028\x1b[31m\n\n````\n```py\n\tx = 1\n```\n````",
        "Привет 🙂 你好",
    ]
    qwen.site.script(*answers[::2])
    chatgpt.site.script(*answers[1::2])
    result = windowed_rig.run(*RELAY, "--max-iterations", 4, "Start")
    assert [(turn["window"], turn["iteration"], turn["text"]) for turn in result.turns] == [
        (1 + number % 2, number, text) for number, text in enumerate(answers)
    ]
    assert qwen.site.records.texts == ["Start", answers[1], answers[3]]
    assert chatgpt.site.records.texts == [answers[0], answers[2]]
    assert result.status == 0


def test_ask_writes_to_both_and_names_the_lasting_conversations(rig):
    qwen, chatgpt = both(rig, temporary_url_s=1)
    result = rig.run("ask", "--json", "-", stdin="Вопрос\r\nв две строки".encode("utf-16"))
    assert sorted(turn["text"] for turn in result.turns) == ["chatgpt answer 1", "qwen answer 1"]
    for tab in (qwen, chatgpt):
        (prompt,) = tab.site.records.prompts
        assert prompt.text == "Вопрос\nв две строки"
        assert f"{tab.site.url}/c/{prompt.conversation}" in result.stderr
    assert result.status == 0


def test_with_one_target_logged_out_neither_is_sent_to(rig):
    qwen, _ = both(rig, access="logged-out")
    result = rig.run("ask", "--json", "Hi")
    assert [turn["state"] for turn in result.turns] == ["failed", "failed"]
    assert result.turns[1]["error"]["code"] == "LOGIN_REQUIRED"
    assert (result.status, qwen.site.records.texts) == (1, [])


@pytest.mark.parametrize(
    ("reply", "state", "said", "status"),
    [
        (Fail("cap"), "failed", "RATE_LIMITED", 1),
        (Reply("Half an ans", Cut()), "incomplete", "STREAM_CUT", 1),
        (Image(), "completed", "nothing is forwarded", 0),
    ],
    ids=["cap", "cut", "image"],
)
def test_what_is_no_whole_answer_is_not_forwarded_and_the_relay_says_why(
    rig, reply, state, said, status
):
    rig.configure({"timeouts.resume_s": 0.3})
    qwen, chatgpt = both(rig)
    qwen.site.script(reply)
    result = rig.run(*RELAY, "Start")
    assert ([turn["state"] for turn in result.turns], result.status) == ([state], status)
    assert said in result.stderr
    assert (qwen.site.records.texts, chatgpt.site.records.texts) == (["Start"], [])


def test_a_forward_too_long_for_its_target_ends_the_relay_before_the_click(rig):
    qwen, chatgpt = both(rig)
    chatgpt.site.script(Reply("x" * 131_073, chunk=50_000))
    result = rig.run(*RELAY, "--to", "2", "Start")
    assert (result.turns[-1]["error"]["code"], result.status) == ("PROMPT_TOO_LONG", 1)
    assert qwen.site.records.texts == []


def test_ctrl_c_presses_the_sites_stop_and_forwards_nothing(rig):
    (qwen, chatgpt), gate = both(rig), Gate()
    chatgpt.site.script(Reply("Half", gate, " more"))
    relay = rig.start(*RELAY, "Start")
    gate.wait_reached()
    relay.interrupt()
    result = relay.wait()
    assert ([turn["state"] for turn in result.turns], result.status) == (
        ["completed", "stopped"],
        130,
    )
    chatgpt.site.records.wait_for_stops()
    assert qwen.site.records.texts == ["Start"]


def test_a_switch_of_chat_in_the_target_tab_halts_the_relay(rig):
    (qwen, chatgpt), gate = both(rig), Gate()
    qwen.site.script(Reply("Half", gate, " and all."))
    relay = rig.start(*RELAY, "Start")
    gate.wait_reached()
    chatgpt.switch_to(chatgpt.site.seed(("Private", "matter")))
    relay.wait_for_stderr("conversation")
    gate.release()
    assert (relay.wait().status, chatgpt.site.records.texts) == (1, [])


def test_logs_hold_no_chat_text(rig):
    qwen, _ = both(rig)
    qwen.site.script("A secret answer")
    rig.run(*RELAY, "--max-iterations", 1, "A secret prompt")
    logged = "".join(file.read_text("utf-8") for file in (rig.home / "logs").glob("*.log"))
    assert all(f"[bridge{part}]" in logged for part in ("", ":relay", ":inject", ":stream"))
    assert "secret" not in logged


@pytest.mark.skipif(not CAPTURES, reason="DUAL_BRIDGE_CAPTURES is not set")
def test_recorded_answers_replayed_through_real_tabs_are_relayed_exactly(windowed_rig):
    index = json.loads(Path(CAPTURES, "index.json").read_text("utf-8"))
    recorded = {}
    for tab, name in zip(both(windowed_rig), ("qwen", "chatgpt"), strict=True):
        entries = [
            entry
            for entry in index
            if (entry["site"], entry.get("state")) == (name, "completed")
            and entry["text"]
            and entry["file"].endswith(".sse")
        ]
        recorded[tab.site] = entries
    rounds = max(map(len, recorded.values()))
    texts = {}
    for site, entries in recorded.items():
        played = [entries[number % len(entries)] for number in range(rounds)]
        site.script(*(Raw(Path(CAPTURES, e["file"]).read_bytes(), e["text"], 701) for e in played))
        texts[site] = [entry["text"] for entry in played]
    (qwen, first), (chatgpt, second) = texts.items()
    windowed_rig.configure({"relay.stop_on_repeat": False})
    result = windowed_rig.run(*RELAY, "--max-iterations", 2 * rounds - 1, "Start")
    assert {(turn["state"], turn["capture"]) for turn in result.turns} == {("completed", "network")}
    assert (chatgpt.records.texts, qwen.records.texts) == (first, ["Start", *second[:-1]])
    assert result.turns[-1]["text"] == second[-1]
