import os

import pytest

from dual_bridge.config.paths import Paths
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.server.console import serve
from dual_bridge.server.token import find_token
from tests.engine.fake import make_config


def test_a_token_is_made_once_and_kept_for_the_owner(home):
    token, place = find_token(Paths.under(home))
    assert len(token) > 40
    assert find_token(Paths.under(home)) == (token, place)
    assert find_token(Paths.under(home / "other"))[0] != token
    assert os.name == "nt" or (home / "serve-token").stat().st_mode & 0o777 == 0o600


def test_the_variables_token_comes_first_and_is_not_stored(home, monkeypatch):
    monkeypatch.setenv("DUAL_BRIDGE_TOKEN", "mine")
    assert find_token(Paths.under(home)) == ("mine", "DUAL_BRIDGE_TOKEN")
    assert not (home / "serve-token").exists()


def test_an_emptied_token_file_lets_nobody_in(home):
    home.mkdir(exist_ok=True)
    (home / "serve-token").write_text("\n")
    with pytest.raises(UsageError, match="serve-token"):
        find_token(Paths.under(home))


def test_it_does_not_start_on_damaged_state_or_for_an_api(home):
    home.mkdir(exist_ok=True)
    (home / "serve-state.json").write_text("{")
    config = make_config(home, serve__port=0)
    with pytest.raises(BridgeError, match="STATE_DAMAGED"):
        serve(config, ["qwen"])
    with pytest.raises(UsageError, match="API endpoint"):
        serve(config, ["openai"])
