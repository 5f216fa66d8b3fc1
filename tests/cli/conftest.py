"""The command line in this process, on scripted chats."""

import io
import json
import sys
import warnings
from typing import NamedTuple

import pytest

from dual_bridge.cli.app import main
from tests.engine.fake import FakeChats


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def turns(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def ends(self):
        return [(t["window"], t["state"], t["error"] and t["error"]["code"]) for t in self.turns]


@pytest.fixture
def chats(monkeypatch):
    fake = FakeChats()
    monkeypatch.setattr("dual_bridge.chats.source.open_chats", fake.open)
    monkeypatch.setattr("dual_bridge.engine.window.LASTING_URL_S", 0)  # the fakes never get one
    return fake


@pytest.fixture
def cli(chats, capsys, monkeypatch):
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["dual-bridge", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit_:
            main()
        return Result(exit_.value.code, *capsys.readouterr())

    return run
