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
        usual = self.config_dir / "config.toml"
        if os.path.lexists(usual) or not os.path.isdir(self.config_dir):  # noqa: PTH112
            return usual
        spelt_otherwise = (f for f in self.config_dir.glob("*") if f.name.lower() == usual.name)
        return min(spelt_otherwise, default=usual)

    @property
    def has_config_file(self) -> bool:
        """A broken link counts: the settings behind it must not be ignored silently."""
        return os.path.lexists(self.config_file)

    @property
    def log_file(self) -> Path:
        return self.log_dir / "bridge.log"

    @property
    def recipes_dir(self) -> Path:
        return self.config_dir / "recipes"

    @property
    def database(self) -> Path:
        return self.data_dir / "transcripts.db"

    @property
    def fallbacks_dir(self) -> Path:
        return self.data_dir / "fallbacks"

    @property
    def browser_profile(self) -> Path:
        return self.data_dir / "browser-profile"
