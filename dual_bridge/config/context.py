"""A prompt from a text and the files, folders and globs that go with it."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dual_bridge.config.attachments import UNKNOWN_TYPE, attachment_of, media_type_of
from dual_bridge.config.secrets import is_secret
from dual_bridge.config.textfile import (
    MAX_TEXT_BYTES,
    decode,
    looks_binary,
    read_bytes,
    reading,
)
from dual_bridge.core.errors import files as errors
from dual_bridge.core.limits import MAX_CONTEXT_FILES, MAX_PROMPT_CHARS
from dual_bridge.core.notes import files as notes
from dual_bridge.core.phrase import Note, NoteWording, UsageError
from dual_bridge.core.plain import printable
from dual_bridge.core.prompt import Attachment, FileInfo, Options, Prompt
from dual_bridge.core.quoting import fenced
from dual_bridge.i18n import _

_MOST_NAMED = 20  # in one note; --dry-run lists all
# Reading goes on a little past the limit, so that the refusal can name the largest files.
_MOST_READ_CHARS = 16 * MAX_PROMPT_CHARS


@dataclass
class Context:
    """The files of one prompt: text is quoted in it, and images and documents are uploaded.

    With a `root`, the caller is not trusted: nothing outside it and no likely secret is taken,
    even when named.
    """

    exclude: Sequence[str] = ()
    encoding: str | None = None
    root: Path | None = None
    skipped: dict[NoteWording, list[str]] = field(default_factory=dict, init=False)
    _blocks: list[tuple[FileInfo, str]] = field(default_factory=list, init=False)
    _uploads: list[Attachment] = field(default_factory=list, init=False)
    _guesses: list[Note] = field(default_factory=list, init=False)
    _taken: set[Path] = field(default_factory=set, init=False)
    _chars: int = field(default=0, init=False)

    def add(self, given: Iterable[Path | str]) -> "Context":
        for each in given:
            if each == "":  # as a path, it would be the whole working folder
                raise UsageError(errors.EMPTY_PATH())
            # Path's own expanduser raises for "~draft.txt", which names no user.
            path = Path(os.path.expanduser(each))  # noqa: PTH111
            self._add(self.root / path if self.root else path)
        return self

    def add_piped(self, text: str) -> None:
        """Standard input goes as it is, with no name and no fence."""
        self._add_block(_("Standard input"), text.encode(), text)

    def prompt(self, text: str, options: Options = Options()) -> Prompt:  # noqa: B008
        context = "\n\n".join(block for _info, block in self._blocks)
        whole = "\n\n".join(filter(None, (text, context)))
        if context and len(whole) > MAX_PROMPT_CHARS:
            raise self._too_long()
        return Prompt(
            text=whole,
            attachments=tuple(self._uploads),
            options=options,
            text_files=tuple(info for info, _block in self._blocks),
            context_span=(len(whole) - len(context), len(whole)) if context else (0, 0),
        )

    @property
    def notes(self) -> list[Note]:
        """What the person must be told: every guessed encoding, and what was skipped."""
        said = list(self._guesses)
        for why, names in self.skipped.items():
            more = f" (+{len(names) - _MOST_NAMED})" if len(names) > _MOST_NAMED else ""
            said.append(why(files=", ".join(names[:_MOST_NAMED]) + more))
        return said

    def _too_long(self) -> UsageError:
        largest = largest_files(info for info, _block in self._blocks)
        limit = f"{MAX_PROMPT_CHARS:,}"
        return UsageError(errors.CONTEXT_OVER_OUR_LIMIT(limit=limit, largest=largest))

    def _add(self, path: Path) -> None:
        from dual_bridge.config.file_search import split_glob

        if self.root:
            _check_inside(path, self.root)
        base, glob = split_glob(path)
        if glob or os.path.isdir(base):  # noqa: PTH112  (Path's raises for a name too long)
            self._add_folder(base, glob)
            return
        name = self._name_of(path, path.parent)
        if self.root and is_secret(path):
            raise UsageError(errors.LIKELY_SECRET(file=name))
        if self.root and os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113
            raise UsageError(errors.NOT_A_FILE(file=name))  # a pipe could keep us waiting
        upload = _is_upload(path)
        data = b"" if upload else read_bytes(path)
        text, _crlf, guess = decode(data, str(path), self.encoding)
        if self.root and is_secret(path, text):
            raise UsageError(errors.LIKELY_SECRET(file=name))
        for names in self.skipped.values():
            names[:] = [each for each in names if each != name]
        self.skipped = {why: names for why, names in self.skipped.items() if names}
        self._take(path, name, None if upload else (text, data), guess)

    def _add_folder(self, folder: Path, glob: Sequence[str]) -> None:
        from dual_bridge.config.file_search import search

        shown, top = str(folder.joinpath(*glob)), Path(os.path.realpath(folder))
        # A glob such as *.png asks for those files; a folder's images would only be noise.
        uploads = bool(glob) and media_type_of(glob[-1]) != UNKNOWN_TYPE
        count = taken = 0
        for count, path in enumerate(search(folder, glob, self.exclude), 1):
            if count > MAX_CONTEXT_FILES:
                limit = f"{MAX_CONTEXT_FILES:,}"
                raise UsageError(errors.TOO_MANY_FILES(folder=shown, limit=limit))
            name = self._name_of(path, folder.parent)
            if why := self._add_found(path, name, top, uploads=uploads):
                self.skipped.setdefault(why, []).append(name)
            else:
                taken += 1
        if not taken:
            nothing = errors.NO_MATCH(pattern=shown) if glob and not count else None
            raise UsageError(nothing or errors.NOTHING_LEFT(folder=shown))

    def _add_found(self, path: Path, name: str, top: Path, *, uploads: bool) -> NoteWording | None:
        """Take a file that was not named outright, or say why it is skipped."""
        real = Path(os.path.realpath(path))
        if _entry(path) in self._taken:
            return None
        if path.is_symlink() and not (real.is_relative_to(top) and os.path.isfile(real)):  # noqa: PTH113
            return notes.SKIPPED_LINK
        if not (os.path.isfile(real) and os.access(real, os.R_OK)):  # noqa: PTH113
            return notes.SKIPPED_UNREADABLE
        if is_secret(path):
            return notes.SKIPPED_SECRET
        if _is_upload(path):
            if not uploads:
                return notes.SKIPPED_BINARY
            self._take(path, name, None, None)
            return None
        if real.stat().st_size > MAX_TEXT_BYTES:
            return notes.SKIPPED_LARGE
        data = read_bytes(path)
        try:
            text, _crlf, guess = decode(data, name, self.encoding)
        except UsageError:
            return notes.SKIPPED_BINARY
        if is_secret(path, text):
            return notes.SKIPPED_SECRET
        self._take(path, name, (text, data), guess)
        return None

    def _take(
        self, path: Path, name: str, content: tuple[str, bytes] | None, guess: Note | None
    ) -> None:
        if (entry := _entry(path)) in self._taken:
            return
        self._taken.add(entry)
        self._guesses += filter(None, [guess])
        if content is None:
            self._uploads.append(attachment_of(path))
        else:
            text, data = content
            language = suffix.lower() if (suffix := Path(name).suffix[1:]).isalnum() else ""
            self._add_block(name, data, f"{name}:\n" + fenced(text.removesuffix("\n"), language))

    def _add_block(self, name: str, data: bytes, block: str) -> None:
        info = FileInfo(name=name, size=len(data), sha256=hashlib.sha256(data).hexdigest())
        self._blocks.append((info, block))
        self._chars += len(block)
        if self._chars > _MOST_READ_CHARS:
            raise self._too_long()

    def _name_of(self, path: Path, above: Path) -> str:
        """An absolute path would tell the site the person's user name and folders."""
        if self.root and path.is_relative_to(self.root):
            path = path.relative_to(self.root)
        elif path.is_absolute():
            path = path.relative_to(above)
        return printable(path.as_posix()).replace("\n", " ")


def _check_inside(path: Path, root: Path) -> None:
    from dual_bridge.config.file_search import split_glob

    # Windows would log in to another machine's share merely to look the path up.
    if "\0" not in str(path) and path.drive.lower() == root.drive.lower():
        base, _glob = split_glob(path)
        if Path(os.path.realpath(base)).is_relative_to(root.resolve()):
            return
    raise UsageError(errors.OUTSIDE_ROOT(file=printable(str(path)), root=str(root)))


def largest_files(files: Iterable[FileInfo]) -> str:
    by_size = sorted(files, key=lambda each: -each.size)
    return ", ".join(f"{each.name} ({each.size:,} B)" for each in by_size[:3])


def _entry(path: Path) -> Path:
    """The same however it is spelt. A link is an entry of its own, and must not hide its target."""
    return Path(os.path.realpath(path.parent), path.name)


def _is_upload(path: Path) -> bool:
    """An image or a document, by its name and its first bytes."""
    kind = media_type_of(path.name)
    if kind == UNKNOWN_TYPE or kind.startswith("text/") or kind.endswith(("json", "xml")):
        return False
    if not os.path.isfile(path):  # noqa: PTH113  (a pipe can be read only once)
        return False
    with reading(path) as file:
        start = file.read(4096)
    if not start:
        return kind.startswith(("image/", "application/pdf", "application/vnd"))
    return looks_binary(start.decode("latin-1")) and not start.startswith(
        (b"\xff\xfe", b"\xfe\xff")
    )
