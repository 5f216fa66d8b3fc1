"""Remembering settings in config.toml, and leaving the rest of the file as its owner wrote it."""

import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dual_bridge.config.atomic import editing, write_failed
from dual_bridge.config.check import same_key
from dual_bridge.config.config import Config
from dual_bridge.config.load import config_of, split_key, with_changes
from dual_bridge.config.paths import Paths
from dual_bridge.config.textfile import decode, parse_toml, read_bytes
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import BridgeError


@dataclass
class _Source:
    text: str  # with plain newlines
    crlf: bool

    def as_written(self) -> str:
        return self.text.replace("\n", "\r\n") if self.crlf else self.text


def save_settings(config: Config, changes: Mapping[str, object]) -> Config:
    """Apply and store changes by dotted key. The run's own flags stay out of the file."""
    changed = with_changes(config, changes)
    if "windows" in changes:
        check_windows(changed, "windows")
    paths, file = config.paths, config.paths.config_file
    lock = file.with_name(".config.lock")
    try:
        with editing(file, lambda: _read(paths), _Source.as_written, lock) as source:
            source.text = _edited(source.text, paths, changes)
    except TimeoutError as error:
        raise BridgeError(errors.SETTINGS_BUSY(file=str(file))) from error
    except OSError as error:
        raise write_failed(file, error) from error
    return changed


def _read(paths: Paths) -> _Source:
    data = read_bytes(paths.config_file) if paths.has_config_file else b""
    text, crlf, _guess = decode(data, str(paths.config_file))
    return _Source(text, crlf)


def _edited(text: str, paths: Paths, changes: Mapping[str, object]) -> str:
    name = str(paths.config_file)
    config_of(parse_toml(text, name), paths)  # a wrong file is its owner's to mend
    for dotted, value in changes.items():
        text = _with_value(text, dotted, list(value) if isinstance(value, tuple) else value, name)
    config_of(parse_toml(text, name), paths)
    return text


def _with_value(text: str, dotted: str, value: object, name: str) -> str:
    """Each edit is read back: among dotted keys, a new [heading] would capture its neighbours."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    path, meant = split_key(dotted), tomllib.loads(text)
    _set(meant, path, value, dict)
    for new_table in (dict, tomlkit.inline_table):
        with suppress(ValueError, TOMLKitError):
            document = tomlkit.parse(text)
            _set(document, path, value, new_table)
            edited = tomlkit.dumps(document)
            if _without_empty(tomllib.loads(edited)) == _without_empty(meant):
                return edited
    raise BridgeError(errors.UNEDITABLE(file=name, key=dotted))


def _without_empty(table: dict[str, Any]) -> dict[str, Any]:
    pruned = {k: _without_empty(v) if isinstance(v, dict) else v for k, v in table.items()}
    return {key: value for key, value in pruned.items() if value != {}}


def _set(table: Any, path: list[str], value: object, new_table: Callable[[], Any]) -> None:
    key = next((known for known in table if known.lower() == path[0]), None)
    key = key or next((known for known in table if same_key(known) == path[0]), path[0])
    if key in table and len(path) > 1:
        _set(table[key], path[1:], value, new_table)
    elif value is None:
        table.pop(key, None)
    else:
        for inner in reversed(path[1:]):
            outer = new_table()
            outer[inner] = value
            value = outer
        table[key] = value
