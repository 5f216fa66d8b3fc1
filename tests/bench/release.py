"""The last release, which `make bench` installs beside this checkout with its own pins."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NAME = "0583507"
SOURCE = Path(__file__).parents[2] / ".tools" / f"release-{NAME}"
PYTHON = SOURCE / ".venv/bin/python"
SITES = ("chatgpt", "claude", "deepseek", "gemini", "grok", "qwen")


@dataclass(frozen=True)
class Version:
    """An installed `dual-bridge`. Each has a home of its own, since their histories differ."""

    program: Path
    folder: str

    def home(self, rig):
        home = rig.home / self.folder
        if self.folder:
            home.mkdir(exist_ok=True)
            shutil.copy(rig.home / "config.toml", home)
        return home

    def environment(self, rig):
        return {**os.environ, "DUAL_BRIDGE_HOME": str(self.home(rig))}

    def run(self, rig, *arguments):
        command = [self.program, *map(str, arguments)]
        env = self.environment(rig)
        done = subprocess.run(command, input="", capture_output=True, text=True, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout


CURRENT = Version(Path(sys.executable).with_name("dual-bridge"), "")
RELEASE = Version(PYTHON.with_name("dual-bridge"), "release")
