import os
import sys
import warnings
from types import SimpleNamespace

import pytest
import typer.core

from dual_bridge.cli.app import main
from dual_bridge.cli.startup import configured
from dual_bridge.core.phrase import UsageError


def settings(**options):
    with configured(**options) as config:
        return config.settings


def test_flags_win_over_the_file_and_absent_ones_do_not(home):
    home.mkdir()
    (home / "config.toml").write_text("[relay]\ndebounce_ms = 5\nmax_iterations = 3")
    got = settings(
        no_history=True, overrides={"relay.debounce_ms": 0, "relay.max_iterations": None}
    )
    assert (got.relay.debounce_ms, got.relay.max_iterations, got.history.enabled) == (0, 3, False)


def test_a_window_is_any_site_or_endpoint_in_any_case_even_twice():
    assert settings(sites="Qwen, OLLAMA,qwen").windows == ("qwen", "ollama", "qwen")


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("9333", 9333),
        ("localhost:9333", "http://localhost:9333"),
        ("http://[::1]:9333/", "http://[::1]:9333/"),
        ("ws://127.0.0.1:9333/devtools/browser/x", "ws://127.0.0.1:9333/devtools/browser/x"),
    ],
)
def test_the_browser_is_a_port_or_a_url(given, address):
    assert settings(cdp=given).browser.cdp == address


@pytest.mark.parametrize(
    ("options", "said"),
    [
        *(({"cdp": cdp}, "--cdp cannot be") for cdp in ("", "0", "70000", "abc", "ftp://h:1")),
        ({"cdp": "http://h:port"}, "a port such as 9222"),
        ({"cdp": "1", "demo": True}, "Leave out --cdp"),
        ({"sites": "qwen,gpt"}, 'no site or API endpoint "gpt". Use one of: chatgpt'),
        ({"sites": ","}, "from 1 to 10"),
        ({"sites": "qwen," * 11}, "from 1 to 10"),
        ({"sites": "qwen", "window_count": (2, 2)}, "give 2 names"),
        ({"overrides": {"relay.max_iterations": 101}}, "from 1 to 100"),
    ],
)
def test_a_wrong_flag_says_what_is_valid(options, said):
    with pytest.raises(UsageError, match=said):
        settings(**options)


def test_a_wrong_window_in_the_file_names_the_file(home):
    home.mkdir()
    (home / "config.toml").write_text('windows = ["qwen", "gpt"]')
    with pytest.raises(UsageError, match=r"config\.toml: windows"):
        settings()


def test_on_windows_too_arguments_arrive_as_typed(monkeypatch, capsys):
    typed = "Why is $MY_API_KEY or %MY_API_KEY% empty? *"
    monkeypatch.setenv("MY_API_KEY", "planted")
    monkeypatch.setattr(sys, "argv", ["dual-bridge", "decode", "--site", typed, "-"])
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    # Typer alone is told so: pathlib would make Windows paths.
    windows = SimpleNamespace(**{**vars(os), "name": "nt"})
    monkeypatch.setattr(typer.core, "os", windows)
    with pytest.raises(SystemExit):
        main()
    assert typed in capsys.readouterr().err
