import json
from functools import partialmethod

import pytest
from typer.testing import CliRunner

from dual_bridge.cli.app import build_app
from tests.rig.rig import Mocks


class Visit:
    def __init__(self, result):
        self.status, self.stdout = result.exit_code, result.stdout
        self.lines = [json.loads(line) for line in result.stdout.splitlines()]

    def results(self, window=1):
        lines = [line for line in self.lines if line["window"] == window]
        return {line["check"]: line["code"] or line["result"] for line in lines}

    def line(self, check):
        return next(line for line in self.lines if line["check"] == check)


@pytest.fixture(autouse=True)
def with_pickers(monkeypatch):
    monkeypatch.setattr(Mocks, "start", partialmethod(Mocks.start, pickers="working"))


@pytest.fixture
def doctor():
    """`dual-bridge doctor --json` in this process."""

    def run(sites, *arguments):
        command = ["doctor", "--json", "--sites", sites, *map(str, arguments)]
        return Visit(CliRunner().invoke(build_app(), command, catch_exceptions=False))

    return run
