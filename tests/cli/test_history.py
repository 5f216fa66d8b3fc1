import io
import json
import sys

import pytest

from dual_bridge.cli.app import main
from dual_bridge.store.history import History
from tests.store.turns import turn


@pytest.fixture
def run(home, monkeypatch, capsys):
    with History(home / "transcripts.db") as history:
        history.save(
            turn("Погода?", "It is -10 degrees,\nso \x1b[31mwrap up", conversation_id="a1" * 8),
            turn("second", "你好世界", conversation_id="b2" * 8, site="chatgpt", window=2),
        )

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["dual-bridge", "history", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as exited:
            main()
        return (exited.value.code, *capsys.readouterr())

    return run


def lines(result):
    assert result[0] == 0
    return [json.loads(line) for line in result[1].splitlines()]


def test_list_gives_ids_that_show_accepts(run):
    first, second = run("list")[1].splitlines()
    assert first.startswith("b2b2b2b2 ") and second.endswith("Погода?")
    status, out, _ = run("show", second.split()[0])
    assert status == 0 and "so ␛[31mwrap up" in out


def test_json_gives_a_line_per_conversation_turn_or_hit(run):
    assert [c["title"] for c in lines(run("list", "--json", "--limit", 1))] == ["second"]
    assert [(t["prompt"], t["state"]) for t in lines(run("show", "b", "--json"))] == [
        ("second", "completed")
    ]
    assert [hit["excerpt"] for hit in lines(run("search", "世界", "--json"))] == ["你好世界"]
    assert lines(run("search", "absent", "--json")) == []


def test_piped_search_prints_the_text_unmarked_even_for_a_query_with_a_dash(run):
    status, out, _ = run("search", "-10", "DEGREES")
    assert status == 0 and out.endswith("qwen answer: It is -10 degrees, so ␛[31mwrap up\n")


def test_search_says_when_it_shows_only_some(run):
    _, out, err = run("search", "s", "--limit", 1)
    assert len(out.splitlines()) == 1 and "--limit 0" in err


def test_export_takes_its_format_from_the_file_name(run, tmp_path):
    for name, start in {"a.HTML": "<!doctype", "a.json": "{", "a.md": "# Погода?"}.items():
        assert run("export", "a", "-o", tmp_path / name)[0] == 0
        assert (tmp_path / name).read_text("utf-8").startswith(start)
    assert json.loads(run("export", "a", "--json")[1])["version"] == 1


def test_export_refuses_to_overwrite_the_history(run, home):
    assert run("export", "a", "-o", home / "transcripts.db")[0] == 2
    assert len(lines(run("list", "--json"))) == 2


def test_an_unknown_id_points_to_the_list(run):
    status, out, err = run("show", "ff")
    assert (status, out) == (1, "") and "history list" in err


def test_delete_removes_one_and_clear_needs_a_yes(run):
    assert lines(run("delete", "a", "--json")) == [{"deleted": 1, "ids": ["a1" * 8]}]
    assert (run("clear")[0], run("clear", typed="n\n")[0]) == (2, 1)
    assert lines(run("clear", "--yes", "--json")) == [{"deleted": 1}]
    assert run("list")[1:] == ("", "The history is empty.\n")
