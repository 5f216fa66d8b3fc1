"""Which files a chat takes, and whether a prompt left with just its own."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from dual_bridge.core.errors import uploads as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.notes import uploads as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.prompt import Attachment
from dual_bridge.core.turn import Outcome, TurnState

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


def judged_by_files(
    outcome: Outcome, ours: Sequence[Attachment], sent: Sequence[str] | None
) -> Outcome:
    """`sent` has a name, or "", for each file in the turn's request; None if that is unread.

    Files are counted, since a site may rename or convert one.
    """
    names = [file.name for file in ours]
    if sent is None:
        note = notes.FILES_UNPROVEN() if ours else None
    elif len(sent) > len(ours):
        foreign = ", ".join(well_formed(name) or "?" for name in sent if name not in names)
        note = notes.FOREIGN_FILES(names=foreign[:300] or "?")
    elif len(sent) < len(ours):
        note = errors.FILES_NOT_SENT(count=len(sent), names=", ".join(names))
        if outcome.state is TurnState.COMPLETED:  # an answer to another prompt is not forwarded
            changes = {"state": TurnState.INCOMPLETE, "confirmed": False, "error": note}
            return outcome.model_copy(update=changes)
    else:
        note = None
    return outcome.model_copy(update={"notes": (*outcome.notes, note)}) if note else outcome


def accepts(types: Sequence[str], file: Attachment) -> bool:
    name, media_type = file.name.lower(), file.media_type.lower()
    return any(
        name.endswith(each) if each.startswith(".") else fnmatchcase(media_type, each)
        for each in (each.strip().lower() for each in types)
    )


def is_image(file: Attachment) -> bool:
    return file.media_type.startswith("image/")
