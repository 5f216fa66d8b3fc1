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
