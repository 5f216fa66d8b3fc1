import subprocess
import sys

import pytest

_LOADED_BY_MAIN = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from dual_bridge.cli.app import main
main()
"""


@pytest.mark.parametrize("command", [[], ["ask"], ["history", "list"]])
def test_help_loads_no_slow_library(command):
    arguments = [sys.executable, "-c", _LOADED_BY_MAIN, *command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Usage:")
    assert not {"pydantic", "trio", "textual", "rich", "cdp"} & set(done.stderr.split())


@pytest.mark.parametrize("group", [[], ["history"], ["key"]])
def test_no_description_is_cut_short(cli, group):
    listed = cli(*group, "--help").out.partition("Commands:")[2]
    assert listed.strip().endswith(".") and "..." not in listed


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ask --to ch", ["chatgpt"]),
        ("ask --to = ch", ["chatgpt"]),
        ("run --cdp = localhost : 1 sec", ["second-opinion"]),
        ("serve --sites cl", ["claude"]),
        ("compare --sites qwen,cl", ["qwen,claude"]),
        ("run sec", ["second-opinion"]),
        ("ask hello --conv", ["--conversation"]),
        ("wait ", ["last", "ID"]),
        ("history show l", ["last"]),
    ],
)
def test_the_shell_is_offered_sites_recipes_and_ids(cli, monkeypatch, typed, offered):
    cli("ask", "hi")
    id_ = cli("history", "list").out.split()[0]
    monkeypatch.setenv("_DUAL_BRIDGE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"dual-bridge {typed}".replace(" ", "\n"))
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split(" "))))
    assert cli().out.split() == [each.replace("ID", id_) for each in offered]
