"""Reading the text that people supply: files, standard input and attachments."""

import os
import re
import sys
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from dual_bridge.config.encoding import decode
from dual_bridge.core.errors import config as errors
from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.phrase import Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.quoting import fenced
from dual_bridge.i18n import _

MAX_TEXT_BYTES = 4 * MAX_PROMPT_CHARS


def decode_text(data: bytes, name: str) -> str:
    """Text with plain newlines. Binary data is refused, as `name`."""
    return decode(data, name)[0].replace("\r\n", "\n").replace("\r", "\n")


def decode_argument(text: str, name: str) -> str:
    """An argument, which Python leaves undecoded where it is not in the locale's encoding."""
    if os.name == "posix" and re.search("[\udc80-\udcff]", text):
        return decode(os.fsencode(text), name)[0]
    return well_formed(text)


def read_bytes(path: Path, *, max_bytes: int = MAX_TEXT_BYTES) -> bytes:
    name = str(path)
    try:
        if path.is_dir():
            raise UsageError(errors.FILE_IS_FOLDER(file=name))
        with path.open("rb") as file:
            return _within(file.read(max_bytes + 1), max_bytes, name)
    except (FileNotFoundError, ValueError) as error:
        raise UsageError(errors.FILE_NOT_FOUND(file=name)) from error
    except OSError as error:
        reason = error.strerror or str(error)
        raise UsageError(errors.FILE_UNREADABLE(file=name, reason=reason)) from error


def read_text(path: Path, *, max_bytes: int = MAX_TEXT_BYTES) -> str:
    return decode_text(read_bytes(path, max_bytes=max_bytes), str(path))


def read_stdin() -> str:
    name = _("Standard input")
    data = sys.stdin.buffer.read(MAX_TEXT_BYTES + 1) if sys.stdin else b""
    return decode_text(_within(data, MAX_TEXT_BYTES, name), name)


def _within(data: bytes, max_bytes: int, name: str) -> bytes:
    if len(data) > max_bytes:
        raise UsageError(errors.FILE_TOO_LARGE(file=name, limit=f"{max_bytes:,}"))
    return data


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(_not_toml(text, name, str(error))) from error


def _not_toml(text: str, file: str, reason: str) -> Problem:
    if "hex value" in reason or "Unescaped" in reason:
        return errors.BAD_BACKSLASH(file=file, reason=reason)
    if at := re.search(r"line (\d+), column (\d+)", reason):
        # Web pages and word processors put in spaces and quotes that look like the plain ones.
        char = text.split("\n")[int(at[1]) - 1][int(at[2]) - 1 : int(at[2])]
        if not char.isascii() and unicodedata.category(char) in ("Zs", "Cf", "Pi", "Pf"):
            character = unicodedata.name(char).lower()
            return errors.BAD_PASTED(file=file, reason=reason, character=character)
    return errors.BAD_TOML(file=file, reason=reason)


def with_files(text: str, paths: Iterable[Path | str]) -> str:
    """A prompt followed by each file, under its name and in a code fence."""
    for given in paths:
        path = _expanded(Path(given))
        # An absolute path would tell the site the person's user name and folders.
        label = path.name if path.is_absolute() else path.as_posix()
        language = path.suffix[1:].lower() if path.suffix[1:].isalnum() else ""
        block = f"{label}:\n" + fenced(read_text(path).removesuffix("\n"), language)
        text = f"{text}\n\n{block}" if text else block
        if len(text) > MAX_PROMPT_CHARS:
            raise UsageError(errors.FILE_OVERFILLS(file=str(path), limit=f"{MAX_PROMPT_CHARS:,}"))
    return text


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:  # such as "~draft.txt", which names no user
        return path
