"""`ask`, `relay` and `run` as the command line runs them, on scripted chats."""

import math
import os
import re
import signal
import sys
from pathlib import Path

import pytest

from dual_bridge.chrome.claim import claim_tab
from dual_bridge.core.phrase import BridgeWarning
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from dual_bridge.store.history import History
from tests.engine.fake import Reply, problem

QUICK = ("--yes", "--debounce-ms", "0")
CAP = Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED"))


def test_ask_prints_the_contracts_line_and_names_the_conversation(cli, chats):
    chats["qwen"].set_state(ChatState.READY, url="https://chat.qwen.ai/c/1")
    chats["qwen"].script("Да\u2028\x1b\x9b")
    result = cli("ask", "--to", "1", "--json", "--", "-2 as it is")
    assert result.turns == [
        {
            "window": 1,
            "site": "qwen",
            "state": "completed",
            "text": "Да\u2028\x1b\x9b",
            "reasoning": "",
            "capture": "network",
            "confirmed": True,
            "iteration": 0,
            "model": None,
            "notes": [],
            "error": None,
        }
    ]
    assert result.out.rstrip("\n").isprintable()
    assert (result.status, chats["qwen"].sent) == (0, ["-2 as it is"])
    assert "https://chat.qwen.ai/c/1" in result.err
    assert [name for name, _ in chats.created] == ["qwen"]


@pytest.mark.parametrize(("terminal", "shown"), [(False, "a\x1b[2Jb\n"), (True, "a␛[2Jb\n")])
def test_an_answer_is_exact_in_a_pipe_and_harmless_on_a_terminal(
    cli, chats, monkeypatch, terminal, shown
):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    chats["qwen"].script("a\x1b[2Jb")
    assert cli("ask", "--to", "1", "hi").out == shown


def test_ask_takes_standard_input_and_files_into_fresh_chats(cli, chats, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("заметка", "utf-16")
    assert cli("ask", "--new", "--file", notes, "-", stdin="Прочти".encode("utf-8-sig")).status == 0
    for name in ("qwen", "chatgpt"):
        [sent] = chats[name].sent
        assert (sent[:6], "заметка" in sent, chats[name].opened) == ("Прочти", True, [None])


@pytest.mark.parametrize("command", [("ask", "--new"), ("run", "debate", "--yes")])
def test_a_window_that_is_not_ready_gives_each_target_a_failed_line(cli, chats, command):
    chats["chatgpt"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    result = cli(*command, "--json", "hi")
    assert result.ends == [(1, "failed", "NOT_SENT"), (2, "failed", "LOGIN_REQUIRED")]
    assert (result.status, chats["qwen"].sent, chats["qwen"].opened) == (1, [], [])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("ask", " "), "EMPTY_PROMPT"),
        (("ask", "-"), "EMPTY_PROMPT"),
        (("ask", "--to", "3", "hi"), "no window 3"),
        (("ask", "--to", "qwem", "hi"), "one of: qwen, chatgpt"),
        (("ask", "hi", "there"), "one argument too many"),
        (("ask", "hi", "-"), "Standard input is empty"),
        (("ask", "-", "--file", "-"), "only once"),
        (("ask", "--model", "claude=Opus", "hi"), "no window"),
        (("ask", "--model", "a", "--model", "b", "hi"), "--model cannot be"),
        (("ask", "--encoding", "klingon", "hi"), "no encoding"),
        (("ask", "--new", "--conversation", "last", "hi"), "do not go together"),
        (("ask", "--detach", "--no-history", "hi"), "--detach keeps its result"),
        (("relay", "hi"), "--yes"),
        (("relay", "--yes", "--max-iterations", "101", "hi"), "100"),
        (("relay", "--yes", "--debounce-ms", "-1", "hi"), "debounce"),
        (("relay", "--yes", "--direction", "up", "hi"), "--direction takes"),
        (("run", "debate", "hi"), "--yes"),
        (("run", "debate", "--yes"), "Give a recipe and a text"),
        (("run", "nope", "--yes", "hi"), "second-opinion"),
        (("run", "debate", "--yes", "--var", "rounds", "hi"), "KEY=VALUE"),
        (("run", "debate", "--yes", "--var", "rounds=6", "hi"), "needs 12 forwards"),
        (("run", "debate", "--yes", "--sites", "qwen", "hi"), "step against: there is no window 2"),
    ],
)
def test_wrong_usage_exits_2_before_any_tab_is_touched(cli, chats, arguments, said):
    result = cli(*arguments)
    assert (result.status, result.out, chats.created) == (2, "", [])
    assert said in result.err


def test_a_relay_that_reaches_its_limit_succeeds_and_remembers_no_flag(cli, home):
    result = cli("relay", *QUICK, "--max-iterations", "3", "--json", "hi")
    assert [(t["window"], t["iteration"]) for t in result.turns] == [(1, 0), (2, 1), (1, 2), (2, 3)]
    assert (result.status, "limit" in result.err) == (0, True)
    assert not (home / "config.toml").exists()
    with History(home / "transcripts.db") as history:
        assert [(c.kind, c.turn_count) for c in history.conversations()] == [("relay", 4)]


def test_a_relay_with_nothing_left_to_forward_ends(cli, chats):
    chats["qwen"].script("same", "same")
    result = cli("relay", *QUICK, "--json", "hi")
    assert (result.status, len(result.turns), "Not forwarded" in result.err) == (0, 3, True)


def test_what_would_pause_a_relay_ends_it_once_the_other_answer_is_in(cli, chats):
    chats["qwen"].script(Reply("slow", answer_s=0.1))
    chats["chatgpt"].script(CAP)
    result = cli("relay", *QUICK, "--to", "both", "--json", "hi")
    assert sorted(result.ends) == [(1, "completed", None), (2, "failed", "RATE_LIMITED")]
    assert (result.status, result.err.count("RATE_LIMITED:")) == (1, 1)


def test_ctrl_c_is_stop(cli, chats):
    def interrupt(prompt):
        signal.raise_signal(signal.SIGINT)
        return Reply(answer_s=math.inf)

    chats["chatgpt"].default = interrupt
    result = cli("relay", *QUICK, "--json", "hi")
    assert (result.status, result.ends) == (130, [(1, "completed", None), (2, "stopped", None)])
    assert chats["chatgpt"].stops == 1


def test_run_prints_the_result_alone_and_is_stored_as_one(cli, chats, home):
    chats["qwen"].script("a", "b", "The review.")
    result = cli("run", "code-review", *QUICK, "-", stdin=b"+x = 1\n")
    assert (result.status, result.out, "merge" in result.err) == (0, "The review.\n", True)
    with History(home / "transcripts.db") as history:
        [conversation] = history.conversations()
        [run] = history.runs(conversation.id)
    assert (conversation.kind, conversation.turn_count) == ("recipe", 5)
    assert (run.state, run.result) == ("done", "The review.")


def test_a_halted_run_is_carried_on_by_a_later_command(cli, chats):
    chats["qwen"].script("a", "b", CAP, "Merged.")
    halted = cli("run", "second-opinion", *QUICK, "Why?")
    assert (halted.status, halted.out) == (1, "")
    command = re.search(r"dual-bridge (run --carry-on \w+)", halted.err)[1].split()
    assert cli(*command, *QUICK)[:2] == (0, "Merged.\n")
    assert (len(chats["qwen"].sent), len(chats["chatgpt"].sent)) == (4, 2)
    assert cli(*command, *QUICK).status == 2


def test_own_recipes_are_listed_checked_and_run(cli, chats, home):
    step = '[[steps]]\nid = "only"\nwindow = 2\nprompt = "{{greeting}}, {{text}}"\n'
    (home / "recipes").mkdir(parents=True)
    mine = f'[variables]\ngreeting = "Hello"\n{step}'.replace("\n", "\r\n")
    (home / "recipes" / "Mine.TOML").write_bytes(mine.encode("utf-16"))
    assert cli("recipes").status == 0
    (home / "recipes" / "wrong.toml").write_text(step)
    listed = cli("recipes")
    assert (listed.status, "--var greeting=Hello" in listed.out) == (2, True)
    assert "wrong.toml, step only" in listed.err
    assert cli("run", "wrong", *QUICK, "you").status == 2
    assert cli("run", "mine", *QUICK, "--var", "greeting=a=b", "you").status == 0
    assert chats["chatgpt"].sent == ["a=b, you"]


def test_an_api_window_has_no_conversation_to_name(cli, chats):
    result = cli("ask", "--sites", "ollama", "Hi")
    assert (result.status, result.out, result.err) == (0, "ollama answer 1\n", "")


@pytest.mark.parametrize("text", ["-10 degrees", "- item\n- item", "--- a/x\n+++ b/x", "-h is?"])
def test_a_text_may_start_with_a_dash_among_the_options(cli, chats, text):
    assert cli("ask", "--json", text, "--to", "1").ends == [(1, "completed", None)]
    assert chats["qwen"].sent == [text]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [(["--jsno"], "--jsno"), (["-1 secret"], "--to 1"), (["- item", "--to"], "requires")],
)
def test_a_wrong_option_or_a_window_prefix_is_not_sent_as_text(cli, chats, arguments, reason):
    result = cli("ask", *arguments)
    assert (result.status, result.out, chats["qwen"].sent) == (2, "", [])
    assert reason in result.err


@pytest.mark.skipif(os.name != "posix", reason="only there are arguments bytes")
def test_an_argument_outside_the_locales_encoding_is_not_sent_garbled(cli, chats):
    text = "Привет, как твои дела сегодня?"
    with pytest.warns(BridgeWarning, match="TEXT is not Unicode"):
        for encoding in ("utf-8", "cp1251"):
            cli("ask", "--to", "1", text.encode(encoding).decode("ascii", "surrogateescape"))
    assert chats["qwen"].sent == [text, text]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [("ask", "--to", "1", "Hi"), ("recipes",)])
def test_a_result_lost_to_a_full_disk_is_an_error(cli, monkeypatch, arguments):
    with Path("/dev/full").open("w", encoding="utf-8") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        result = cli(*arguments)
    assert result.status == 1
    assert "WRITE_FAILED: The output cannot be written" in result.err


def test_a_wrong_number_is_named_by_its_flag(cli):
    result = cli("relay", "--yes", "--max-iterations", "101", "Hi")
    assert result.status == 2
    assert "--max-iterations cannot be 101" in result.err


def test_one_command_at_a_time_goes_on_in_a_conversation(cli, chats):
    chats["qwen"].script("a", "b", CAP)
    cli("run", "second-opinion", *QUICK, "Why?")
    [stored] = cli("history", "list", "--json").turns
    attempts, claim = chats["qwen"].attempts, claim_tab(f"conversation {stored['id']}")
    for command in (("run", "--carry-on", "last", *QUICK), ("ask", "--conversation", "last", "Hi")):
        assert "STILL_RUNNING" in cli(*command).err
    claim.release()
    assert chats["qwen"].attempts == attempts


def test_a_run_that_another_bridge_is_at_is_not_carried_on(cli, chats, home):
    chats["qwen"].script("a", "b", CAP)
    cli("run", "second-opinion", *QUICK, "Why?")
    with History(home / "transcripts.db") as other:
        other.jobs.start(other.conversation("last").id, "recipe", "", "", "progress")
        assert "STILL_RUNNING" in cli("run", "--carry-on", "last", *QUICK).err
