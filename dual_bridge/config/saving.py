"""Writing files whose names and contents a model chose. No file is ever overwritten."""

import hashlib
import os
import re
import unicodedata
from itertools import count
from pathlib import Path

from dual_bridge.config.atomic import private_dir, write_failed, write_private
from dual_bridge.config.attachments import attachment_of
from dual_bridge.core.prompt import Attachment

_NAME_BYTES = 120
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # on Windows, in any folder
_IMAGE_TYPES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF....WEBP",
    ".avif": rb"....ftypavi",
    ".svg": rb"\s*<",
}


def usable_folder(folder: Path) -> Path:
    """Made if need be, and absolute."""
    folder = private_dir(Path(os.path.expanduser(folder)).absolute())  # noqa: PTH111
    if not os.access(folder, os.W_OK):
        raise write_failed(folder, PermissionError(13, os.strerror(13)))
    return folder


def image_suffix(data: bytes) -> str:
    kinds = (suffix for suffix, start in _IMAGE_TYPES.items() if re.match(start, data, re.DOTALL))
    return next(kinds, ".bin")


def safe_name(given: str) -> str:
    """One plain name: no folder, no hidden file, no option, and nothing that a shell reads."""
    last = re.split(r"[/\\]", given.rstrip("/\\"))[-1]
    kept = (c if c in ".-+" or unicodedata.category(c)[0] in "LMN" else "_" for c in last)
    name = Path("".join(kept).lstrip(".-").rstrip(".") or "file")
    suffix = name.suffix if len(name.suffix) <= 16 else ""
    stem = name.name.removesuffix(suffix).encode()[:_NAME_BYTES].decode(errors="ignore")
    return "_" * bool(_DEVICE.match(stem + suffix)) + stem + suffix


def save_new(folder: Path, given: str, data: bytes) -> Attachment:
    """Under the first free name of `a.png`, `a-2.png` and so on, unless one holds it already."""
    name, digest = Path(safe_name(given)), hashlib.sha256(data).hexdigest()
    for number in count(1):
        path = private_dir(folder) / (f"{name.stem}-{number}{name.suffix}" if number > 1 else name)
        try:
            path.touch(0o600, exist_ok=False)
            break
        except FileExistsError:
            alike = not path.is_symlink() and path.is_file() and path.stat().st_size == len(data)
            if alike and (there := attachment_of(path)).sha256 == digest:
                return there
        except OSError as error:
            raise write_failed(path, error) from error
    try:
        write_private(path, data)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return attachment_of(path)
