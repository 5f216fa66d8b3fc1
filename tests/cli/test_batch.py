import json
import math
import os
import shutil
import signal
from pathlib import Path

import pytest

from dual_bridge.cli.batch.results import open_results
from dual_bridge.core.turn import TurnState
from tests.engine.fake import Reply, problem


@pytest.fixture
def batch(cli, tmp_path, monkeypatch):
    def run(text, *more, name="in.txt"):
        Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
        return cli("batch", "--pause", "0", "--output", "out.jsonl", "--to", "qwen", *more, name)

    monkeypatch.chdir(tmp_path)
    return run


def results(*fields):
    lines = map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    return [tuple(line[field] for field in fields) for line in lines]


def test_each_line_gets_a_fresh_conversation_and_a_result_that_names_it(batch, chats):
    result = batch("\ufeffOne\r\n\r\nДва\u2028два\r\nOne".encode(), "--to", "both")
    assert (result.status, result.out) == (0, "")
    assert chats["qwen"].sent == chats["chatgpt"].sent == ["One", "Два\u2028два", "One"]
    assert chats["qwen"].opened == [None] * 3
    assert sorted(results("line", "site", "text"))[2:4] == [
        (3, "chatgpt", "chatgpt answer 2"),
        (3, "qwen", "qwen answer 2"),
    ]
    assert len(set(results("conversation_id"))) == 3


def test_json_lines_carry_ids_files_options_and_the_persons_own_keys(batch, chats):
    Path("a.py").write_text("x")
    batch('{"id": 7, "prompt": "Read", "files": ["a.py"], "model": "Max", "tag": [1]}\n"Plain"\n')
    assert chats["qwen"].sent == ["Read\n\na.py:\n```py\nx\n```", "Plain"]
    assert [each.options.model for each in chats["qwen"].prompts] == ["Max", None]
    assert results("id", "prompt", "data") == [(7, "Read", {"tag": [1]}), (None, "Plain", {})]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"prompt": "cut', "not JSON"),
        ('{"text": "Hi"}', '"prompt" is missing'),
        ("[1]", '"prompt" is missing'),
        ('{"prompt": " "}', "nothing to send"),
        ('{"prompt": "Hi", "file": "a"}', 'Write "files"'),
        ('{"prompt": "Hi", "files": ["gone.txt"]}', "no file gone.txt"),
        (json.dumps("x" * 140_000), "takes at most 131072"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_refused_by_number_before_anything_leaves(batch, chats, line, said):
    result = batch(f'"Fine"\n\n{line}\n', name="in.jsonl")
    assert (result.status, chats.created) == (2, [])
    assert "in.jsonl, line 3: " in result.err and said in result.err


@pytest.mark.parametrize("code", ["RATE_LIMITED", "HUMAN_CHECK"])
def test_it_halts_for_the_person_and_later_sends_only_what_was_never_sent(batch, chats, code):
    cut = Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT"))
    chats["qwen"].script("1", cut, Reply(state=TurnState.FAILED, error=problem(code)))
    result = batch("a\nb\nc\nd\n")
    assert (result.status, chats["qwen"].sent) == (1, [*"abc"]) and "at line 3" in result.err
    assert batch("new\na\nb\nc\nd\n").status == 1  # two are not completed
    assert chats["qwen"].sent == [*"abc", "new", "d"]
    batch("new\na\nb\nc\nd\n", "--retry-failed")
    assert chats["qwen"].sent == [*"abc", "new", "d", "c"]


def test_what_never_left_has_no_result_and_goes_next_time(batch, chats):
    chats["qwen"].script("1", Reply(before_click=problem("LOGIN_REQUIRED")))
    assert (batch("a\nb\nc").status, results("prompt")) == (1, [("a",)])
    assert (batch("a\nb\nc").status, chats["qwen"].sent) == (0, [*"abc"])


def test_a_prompt_that_a_killed_batch_had_sent_is_not_sent_again(batch, chats, monkeypatch):
    qwen, send = chats["qwen"], chats["qwen"]._send
    qwen.script("1", Reply(answer_s=math.inf))

    async def copy_at_the_second_click(turn, commit):
        async def commit_and_copy():
            await commit()
            if turn.prompt.text == "b":
                shutil.copytree(".", "../killed", ignore=shutil.ignore_patterns("home"))
                signal.raise_signal(signal.SIGINT)

        return await send(turn, commit_and_copy)

    monkeypatch.setattr(qwen, "_send", copy_at_the_second_click)
    Path("work").mkdir()
    monkeypatch.chdir("work")
    assert batch("a\nb\nc").status == 130
    monkeypatch.chdir("../killed")
    with Path("out.jsonl").open("a") as torn:
        torn.write('{"line": 2, "id": nu')
    batch("a\nb\nc")
    assert qwen.sent == [*"abc"]
    assert results("prompt", "state") == [
        ("a", "completed"),
        ("b", "uncertain"),
        ("c", "completed"),
    ]


def test_results_with_other_line_ends_are_not_taken_for_a_torn_line(batch):
    batch("a\nb")
    Path("out.jsonl").write_bytes(saved := Path("out.jsonl").read_bytes().replace(b"\n", b"\r"))
    assert "is not a result" in batch("a\nb").err
    assert Path("out.jsonl").read_bytes() == saved


def test_an_output_that_is_foreign_busy_or_unwritable_is_refused_first(batch, chats):
    Path("out.jsonl").write_text("my notes\n")
    assert "is not a result" in batch("a").err
    assert Path("out.jsonl").read_text() == "my notes\n"
    assert "cannot be written" in batch("a", "--output", "out.jsonl/x").err
    with open_results(Path("busy.jsonl")):
        assert "Another batch" in batch("a", "--output", "busy.jsonl").err
    assert chats.created == []


@pytest.mark.parametrize("output", [".", "-", os.devnull])
def test_an_output_that_could_remember_nothing_is_refused(batch, chats, output):
    result = batch("a", f"--output={output}")
    assert (result.status, chats.created) == (2, []) and "Name a file" in result.err


@pytest.mark.parametrize("empty", ['""', "null", "NaN"])
def test_the_empty_cells_of_a_spreadsheet_name_nothing(batch, chats, empty):
    batch(f'{{"prompt": "Hi", "files": {empty}, "model": {empty}}}', "--model", "Max")
    assert [(each.text, each.options.model) for each in chats["qwen"].prompts] == [("Hi", "Max")]
