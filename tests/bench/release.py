"""The last release, installed beside this checkout with its own pinned dependencies."""

from pathlib import Path

NAME = "0583507"
SOURCE = Path(__file__).parents[2] / ".tools" / f"release-{NAME}"
PYTHON = SOURCE / ".venv/bin/python"
PROGRAM = PYTHON.with_name("dual-bridge")
