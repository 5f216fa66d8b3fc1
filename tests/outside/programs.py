"""Programs that we did not write, which their make targets install under .tools/."""

import os
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"


def installed(environment, name, target=None):
    folder = TOOLS / environment
    path = folder / "Scripts" / f"{name}.exe" if os.name == "nt" else folder / "bin" / name
    if (folder / "node_modules").exists():
        path = folder / "node_modules" / ".bin" / (f"{name}.cmd" if os.name == "nt" else name)
    if not path.exists():
        pytest.fail(f"{path} is missing. Run `make test-{target or environment}`.", pytrace=False)
    return path
