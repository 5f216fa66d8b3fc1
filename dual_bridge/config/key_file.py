"""keys.json: the keys that found no keyring, and the origin of each key in the environment."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dual_bridge.config.atomic import editing
from dual_bridge.config.paths import Paths
from dual_bridge.core.errors import keys as errors
from dual_bridge.core.phrase import BridgeError


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)


class BoundKey(_Record):
    """Also the form of a keyring entry."""

    version: Literal[1] = 1
    origin: str
    key: str = Field(repr=False)


class BoundVariable(_Record):
    variable: str
    origin: str


class KeyFile(_Record):
    version: Literal[1] = 1
    keys: dict[str, BoundKey] = Field(default_factory=dict)
    variables: dict[str, BoundVariable] = Field(default_factory=dict)


def key_file_path(paths: Paths) -> Path:
    # Not beside config.toml, whose folder people sync and publish.
    return paths.data_dir / "keys.json"


def read_key_file(paths: Paths) -> KeyFile:
    path = key_file_path(paths)
    try:
        return KeyFile.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except FileNotFoundError:
        return KeyFile()
    except OSError as error:
        raise _unusable(path, error) from None
    except ValidationError:
        raise BridgeError(errors.KEY_FILE_DAMAGED(path=str(path))) from None


@contextmanager
def editing_key_file(paths: Paths) -> Iterator[KeyFile]:
    """Change the file under a lock, so that two bridges lose none of each other's keys."""
    path = key_file_path(paths)
    try:
        with editing(path, lambda: read_key_file(paths), _text_of) as content:
            yield content
    except OSError as error:
        raise _unusable(path, error) from None


def _text_of(content: KeyFile) -> str | None:
    return content.model_dump_json(indent=2) + "\n" if content.keys or content.variables else None


def _unusable(path: Path, error: OSError) -> BridgeError:
    reason = error.strerror or type(error).__name__
    return BridgeError(errors.KEY_FILE_UNUSABLE(path=str(path), reason=reason))
