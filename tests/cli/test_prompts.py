"""What a sending command makes of its text, pipe, files, options and conversation."""

import os
import sys

import pytest

from dual_bridge.cli import request
from dual_bridge.core.prompt import Options
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import TurnState
from tests.engine.fake import Reply, problem

URL = "https://chatgpt.com/c/1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    for name, text in {"a.py": "x = 1\n", "b.lock": "pins", ".env": "KEY=1"}.items():
        (tmp_path / "src" / name).write_text(text)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("pipe", [["-"], ["--file", "-"]])
def test_a_pipe_follows_the_text(cli, chats, pipe):
    cli("ask", "--to", "1", "Review this", *pipe, stdin=b"+ a line\n")
    assert chats["qwen"].sent == ["Review this\n\n+ a line\n"]


@pytest.mark.parametrize(("piped", "warned"), [(b"a diff", True), (b"", False)])
def test_a_pipe_that_is_not_asked_for_is_left_unread_and_named(monkeypatch, capsys, piped, warned):
    reading, writing = os.pipe()
    os.write(writing, piped)
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        prompt, _ = request.read_prompt("Hi", None, request.PromptFlags())
        assert (prompt.text, pipe.buffer.read()) == ("Hi", piped)
    assert ("Standard input was not sent" in capsys.readouterr().err) is warned


def test_a_folder_is_sent_less_what_is_excluded_and_what_is_skipped_is_said(cli, chats):
    result = cli("ask", "--to", "chatgpt", "-f", "src", "--exclude", "*.lock", "Review")
    assert chats["chatgpt"].sent == ["Review\n\nsrc/a.py:\n```py\nx = 1\n```"]
    assert "likely secrets: src/.env" in result.err and chats["qwen"].sent == []


@pytest.mark.parametrize("command", [["ask"], ["relay"], ["run", "debate"], ["compare"]])
def test_a_dry_run_lists_the_files_against_each_limit_and_opens_no_chat(cli, chats, command):
    result = cli(*command, "--dry-run", "-f", "src", "Review")
    assert (result.status, chats.created) == (0, [])
    assert "6 B  as text    src/a.py" in result.out and "skipped    src/.env" in result.out
    assert "Window 1 (qwen): 63 characters, of at most 131,072." in result.out


def test_a_dry_run_says_what_would_be_uploaded_and_what_refused(cli, tmp_path, home):
    home.mkdir()
    (home / "config.toml").write_text('[sites.own]\nurl = "http://a.test"\nmax_prompt_chars = 500')
    (tmp_path / "big.txt").write_text("x" * 140_000)
    result = cli("ask", "--sites", "qwen,own", "--dry-run", "--json", "-f", "big.txt", "Read")
    qwen, own = result.turns
    assert qwen["files"] == [{"name": "big.txt", "size": 140_000, "as": "context-upload"}]
    assert (result.status, qwen["error"], own["error"]["code"]) == (1, None, "PROMPT_TOO_LONG")
    assert "The largest are big.txt (140,000 B)" in own["error"]["message"]


def test_to_names_a_site_that_no_window_has(cli, chats):
    assert cli("ask", "--to", "Claude", "Hi").out == "claude answer 1\n"
    assert [name for name, _ in chats.created] == ["claude"]


@pytest.mark.parametrize("command", [["ask"], ["compare"], ["run", "second-opinion", "--yes"]])
def test_options_reach_each_chat_with_its_own_model(cli, chats, command):
    cli(*command, "--model", "Fast", "--model", "chatgpt=GPT-6", "--search", "--temporary", "Hi")
    for site, model in (("qwen", "Fast"), ("chatgpt", "GPT-6")):
        expected = Options(model=model, search=True, temporary=True)
        assert {prompt.options for prompt in chats[site].prompts} == {expected}


def test_the_last_conversation_goes_on_where_it_was_and_a_failed_send_is_none(cli, chats):
    chats["chatgpt"].set_state(ChatState.READY, url=URL)
    cli("ask", "--to", "2", "One")
    chats["qwen"].script(Reply(before_click=problem("LOGIN_REQUIRED")))
    cli("ask", "--to", "1", "Never left")
    chats["chatgpt"].set_state(ChatState.READY, url="https://chatgpt.com/c/another")
    assert cli("ask", "--conversation", "last", "Two").out == "chatgpt answer 2\n"
    assert chats["chatgpt"].opened[-1].url == URL
    assert [t["prompt"] for t in cli("history", "show", "last", "--json").turns] == ["One", "Two"]


def test_a_conversation_with_no_address_is_not_replaced_by_a_new_one(cli, chats):
    cli("ask", "--to", "1", "One")
    result = cli("ask", "--conversation", "last", "Two")
    assert (result.status, chats["qwen"].sent) == (1, ["One"]) and "has no address" in result.err


def test_a_failed_run_names_its_step_once(cli, chats):
    chats["chatgpt"].script(Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED")))
    result = cli("run", "revise", "--yes", "--debounce-ms", "0", "Hi")
    assert result.status == 1
    assert (result.err.count("review 1"), result.err.count("RATE_LIMITED:")) == (1, 1), result.err


def test_an_unset_variable_as_a_file_does_not_send_the_working_folder(cli, chats):
    result = cli("ask", "--file", "", "Hi")
    assert (result.status, chats.created) == (2, []) and "name is empty" in result.err


def test_a_conversation_does_not_go_on_in_a_temporary_chat(cli, chats):
    cli("ask", "--to", "ollama", "One")
    result = cli("ask", "--conversation", "last", "--temporary", "Two")
    assert (result.status, chats["ollama"].sent) == (2, ["One"])
