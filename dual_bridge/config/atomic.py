"""Writing a file whole or not at all, for its owner's eyes only."""

import os
import tempfile
from pathlib import Path

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import BridgeError


def write_failed(path: Path, error: OSError) -> BridgeError:
    return BridgeError(errors.WRITE_FAILED(file=str(path), reason=error.strerror or str(error)))


def private_dir(path: Path) -> Path:
    """Make a folder and its missing parents. One that exists keeps its permissions."""
    try:
        if not path.parent.exists():
            private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise write_failed(path, error) from error
    return path


def write_private(path: Path, content: str | bytes) -> None:
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device must not be replaced by a file
        else:
            _replace(path.resolve(), data)  # a link from a dotfiles folder stays a link
    except OSError as error:
        raise write_failed(path, error) from error


def _replace(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=private_dir(path.parent), suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
