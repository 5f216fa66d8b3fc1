"""Writing a file whole or not at all, for its owner's eyes only."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import BridgeError

T = TypeVar("T")

_LOCK_WAIT_S = 10
_READER_WAIT_S = 2


def write_failed(path: Path, error: OSError) -> BridgeError:
    return BridgeError(errors.WRITE_FAILED(file=str(path), reason=error.strerror or str(error)))


def folder_mode() -> int:
    """On Windows, 0o700 in an elevated terminal would lock out the same user's ordinary runs."""
    return 0o777 if sys.platform == "win32" else 0o700


def private_dir(path: Path) -> Path:
    """Make a folder and its missing parents. One that exists keeps its permissions."""
    try:
        if not path.parent.exists():
            private_dir(path.parent)
        path.mkdir(mode=folder_mode(), exist_ok=True)
    except OSError as error:
        raise write_failed(path, error) from error
    return path


@contextmanager
def editing(
    path: Path, read: Callable[[], T], text_of: Callable[[T], str | None], lock: Path | None = None
) -> Iterator[T]:
    """Lock a file, read it, let its content be changed, and write it; with no text, delete it.

    Raises OSError: TimeoutError if it stays locked.
    """
    from filelock import FileLock

    private_dir(path.parent)
    with FileLock(lock or path.with_suffix(".lock"), timeout=_LOCK_WAIT_S, mode=0o600):
        content = read()
        yield content
        if (text := text_of(content)) is None:
            path.unlink(missing_ok=True)
        else:
            write_private(path, text)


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
        _move(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)


def _move(source: Path, target: Path) -> None:
    """Windows refuses while anyone reads the target, be it a virus scanner."""
    deadline = time.monotonic() + _READER_WAIT_S
    while True:
        try:
            source.replace(target)
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return
