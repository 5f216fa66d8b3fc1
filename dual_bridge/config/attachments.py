"""Files on disk, and bytes in memory, as attachments to upload."""

import atexit
import functools
import hashlib
import mimetypes
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dual_bridge.config.atomic import folder_mode, write_failed, write_private
from dual_bridge.config.textfile import reading
from dual_bridge.core.model import new_id
from dual_bridge.core.prompt import Attachment

_OFFICE = "application/vnd.openxmlformats-officedocument."
_MISSING_FROM_PYTHON = {
    ".docx": _OFFICE + "wordprocessingml.document",
    ".xlsx": _OFFICE + "spreadsheetml.sheet",
    ".pptx": _OFFICE + "presentationml.presentation",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".epub": "application/epub+zip",
    ".webp": "image/webp",
    ".md": "text/markdown",
}
UNKNOWN_TYPE = "application/octet-stream"
_FOLDER_PREFIX = "dual-bridge-files-"


@functools.cache
def _media_types() -> dict[str, str]:
    # Python's own table: the system's differs between machines, and calls `.ts` a video.
    return {**mimetypes.MimeTypes().types_map[True], **_MISSING_FROM_PYTHON}


def media_type_of(name: str) -> str:
    return _media_types().get(Path(name).suffix.lower(), UNKNOWN_TYPE)


def extension_of(media_type: str) -> str:
    known = (suffix for suffix, kind in _MISSING_FROM_PYTHON.items() if kind == media_type)
    return next(known, None) or mimetypes.guess_extension(media_type) or ""


def attachment_of(path: Path) -> Attachment:
    with reading(path) as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        size = file.tell()
    kind, where = media_type_of(path.name), str(path.absolute())
    return Attachment(name=path.name, size=size, sha256=digest, path=where, media_type=kind)


@functools.cache
def _temporary_folder() -> Path:
    """It is made only once its lock is held, so one whose lock is free has been abandoned."""
    remove_abandoned_folders()
    folder, stack = Path(tempfile.gettempdir(), _FOLDER_PREFIX + new_id()), ExitStack()
    atexit.register(stack.close)
    try:
        stack.enter_context(_owning(folder))
        folder.mkdir(mode=folder_mode())
    except OSError as error:
        raise write_failed(folder, error) from error
    return folder


def remove_abandoned_folders() -> None:
    """Delete the temporary attachments of processes that were killed.

    A folder with no lock beside it is the person's, or a cleaner took a live process's lock.
    """
    any_id = "[0-9a-f]" * len(new_id())
    for folder in Path(tempfile.gettempdir()).glob(_FOLDER_PREFIX + any_id):
        if folder.with_suffix(".lock").exists():
            with suppress(OSError), _owning(folder):
                pass


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, and remove both at the end. OSError if another has it."""
    from filelock import FileLock

    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=0, mode=0o600, thread_local=False):
        yield
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        lock.unlink()


def temporary_attachment(name: str, data: bytes) -> Attachment:
    """A browser uploads from disk, so `data` lies in a private file until the process ends."""
    path = _temporary_folder() / hashlib.sha256(data).hexdigest()[:16] / Path(name).name
    if not path.exists():
        write_private(path, data)
    return attachment_of(path)
