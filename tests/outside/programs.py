"""Programs that we did not write, which their make targets install under .tools/."""

import os
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"


def installed(environment, name):
    folder = TOOLS / environment
    path = folder / "Scripts" / f"{name}.exe" if os.name == "nt" else folder / "bin" / name
    if not path.exists():
        pytest.fail(f"{path} is missing. Run `make test-{environment}`.", pytrace=False)
    return path


def run(program, *arguments, cwd, env):
    direct = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return subprocess.run(
        [program, *arguments],
        cwd=cwd,
        env={**direct, **env},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=150,
    )
