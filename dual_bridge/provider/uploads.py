"""A request's inline files as files on disk, which is how a page takes an upload."""

from collections.abc import Iterable
from pathlib import PurePath

from dual_bridge.config.attachments import temporary_attachment
from dual_bridge.core.prompt import Attachment
from dual_bridge.provider.transcript import File


def upload_names(files: Iterable[File]) -> dict[File, str]:
    """Each distinct file with a name of its own, by which the prompt can refer to it."""
    names: dict[File, str] = {}
    taken: set[str] = set()
    for file in files:
        if file not in names:
            name, path = file.name, PurePath(file.name)
            if name.casefold() in taken:
                name = f"{path.stem}-{file.sha256[:8]}{path.suffix}"
            names[file] = name
            taken.add(name.casefold())
    return names


def as_attachments(files: Iterable[File]) -> tuple[Attachment, ...]:
    """It blocks."""
    return tuple(temporary_attachment(name, f.data) for f, name in upload_names(files).items())
