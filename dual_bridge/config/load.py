"""From config.toml, or from settings in memory, to a checked `Config`."""

from collections.abc import Mapping
from typing import Any

from dual_bridge.config.check import check_name, checked, tidy
from dual_bridge.config.config import Config
from dual_bridge.config.paths import Paths
from dual_bridge.config.profiles import resolve_profiles
from dual_bridge.config.settings import Settings
from dual_bridge.config.textfile import read_toml


def load_config(paths: Paths | None = None) -> Config:
    paths = paths or Paths.find()
    return config_of(read_toml(paths.config_file) if paths.has_config_file else {}, paths)


def config_of(table: Mapping[str, Any], paths: Paths) -> Config:
    """What a config.toml that holds `table` means."""
    file = str(paths.config_file)
    return build_config(checked(Settings, tidy(table, Settings, file), file), paths)


def build_config(settings: Settings, paths: Paths, *, demo: bool = False) -> Config:
    file = str(paths.config_file)
    for name in settings.apis:
        check_name(name, "apis", file)
    return Config(paths, settings, resolve_profiles(settings.sites, file), demo)


def with_changes(config: Config, changes: Mapping[str, object]) -> Config:
    """Change settings by dotted key, in memory only. None goes back to the default."""
    table = config.settings.model_dump(exclude_unset=True)
    for dotted, value in changes.items():
        *sections, key = split_key(dotted)
        section = table
        for name in sections:
            if not isinstance(section.get(name), dict):
                section[name] = {}
            section = section[name]
        if value is None:
            section.pop(key, None)
        else:
            section[key] = value
    settings = checked(Settings, tidy(table, Settings, str(config.paths.config_file)), None)
    return build_config(settings, config.paths, demo=config.demo)


def split_key(dotted: str) -> list[str]:
    # The id of a key binding may itself hold dots.
    return dotted.lower().split(".", 1 if dotted.startswith("keys.") else -1)
