import pytest
from typer.testing import CliRunner

from dual_bridge.cli.app import build_app
from dual_bridge.config.endpoints import find_endpoint
from dual_bridge.config.keys import key_for
from dual_bridge.config.load import load_config
from dual_bridge.core.phrase import UsageError

KEY = "sk-planted-Zq81vXw4Tn07LpHe52"


def run(*arguments, stdin=None):
    return CliRunner().invoke(build_app(), arguments, input=stdin, catch_exceptions=False).output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_piped_key_is_set_listed_and_removed_unseen(encoding):
    said = run("key", "set", "OpenAI", stdin=f"{KEY}\r\n".encode(encoding))
    config = load_config()
    assert key_for(find_endpoint("openai", config.settings), config.paths) == KEY
    assert "only its owner can read" in said
    listed = run("key", "list")
    assert "keys.json" in listed.splitlines()[0]
    assert KEY not in said + listed
    assert "forgotten" in run("key", "remove", "openai")
    assert "No key was stored" in run("key", "remove", "openai")


@pytest.mark.parametrize("arguments", [("set", "openai", KEY), ("set", KEY), ("remove", KEY)])
def test_a_key_given_as_an_argument_is_neither_stored_nor_quoted(arguments, home):
    with pytest.raises(UsageError) as refusal:
        run("key", *arguments, stdin=KEY)
    assert KEY.lower() not in str(refusal.value).lower()
    assert not (home / "keys.json").exists()
