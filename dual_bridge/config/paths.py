"""Where the bridge keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Paths:
    config_dir: Path
    data_dir: Path
    log_dir: Path

    @classmethod
    def under(cls, home: Path) -> Self:
        return cls(home, home, home / "logs")

    @classmethod
    def find(cls) -> Self:
        if home := os.environ.get("DUAL_BRIDGE_HOME"):
            return cls.under(Path(home).expanduser().absolute())
        dirs = platformdirs.PlatformDirs("dual-bridge", appauthor=False)
        return cls(dirs.user_config_path, dirs.user_data_path, dirs.user_log_path)

    @property
    def config_file(self) -> Path:
        return self.config_dir / "config.toml"

    @property
    def recipes_dir(self) -> Path:
        return self.config_dir / "recipes"

    @property
    def database(self) -> Path:
        return self.data_dir / "transcripts.db"

    @property
    def browser_profile(self) -> Path:
        return self.data_dir / "browser-profile"
