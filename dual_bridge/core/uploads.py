"""Which files a chat takes. Checked before anything goes to any window."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from dual_bridge.core.errors import uploads as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import Problem
from dual_bridge.core.prompt import Attachment

_MB = 1024 * 1024


class FileLimits(Frozen):
    """`types` are written as in HTML's `accept`: ".pdf", "image/png", "text/*"."""

    types: tuple[str, ...] = ()
    max_files: int | None = None
    max_file_mb: float | None = None
    max_image_mb: float | None = None


API_FILE_LIMITS = FileLimits(
    types=("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"),
    max_file_mb=32,
    max_image_mb=20,
)


def check_files(files: Sequence[Attachment], limits: FileLimits, site: str) -> Problem | None:
    """The first reason why the chat titled `site` cannot take these files."""
    for file in files:
        limit = (is_image(file) and limits.max_image_mb) or limits.max_file_mb
        if not limits.types:
            return errors.TAKES_NO_FILES(name=file.name, site=site)
        if not accepts(limits.types, file):
            return errors.WRONG_TYPE(name=file.name, site=site, types=", ".join(limits.types))
        if not file.size:
            return errors.EMPTY_FILE(name=file.name)
        if limit and file.size > limit * _MB:
            size = f"{-(-file.size * 10 // _MB) / 10:g}"  # rounded up, so never equal to the limit
            return errors.TOO_LARGE(name=file.name, size=size, site=site, limit=f"{limit:g}")
    if limits.max_files and len(files) > limits.max_files:
        name = files[limits.max_files].name
        return errors.TOO_MANY(name=name, site=site, limit=limits.max_files)
    return None


def accepts(types: Sequence[str], file: Attachment) -> bool:
    name, media_type = file.name.lower(), file.media_type.lower()
    return any(
        name.endswith(each) if each.startswith(".") else fnmatchcase(media_type, each)
        for each in (each.strip().lower() for each in types)
    )


def is_image(file: Attachment) -> bool:
    return file.media_type.startswith("image/")
