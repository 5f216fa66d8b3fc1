"""Reading the text that people supply: files and standard input."""

import codecs
import os
import re
import sys
import tomllib
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from dual_bridge.core.errors import config as errors
from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.notes import files as notes
from dual_bridge.core.phrase import BridgeWarning, Note, Problem, UsageError
from dual_bridge.core.plain import well_formed
from dual_bridge.i18n import _

MAX_TEXT_BYTES = 4 * MAX_PROMPT_CHARS

# Each further code page costs the common ones: with Mac Roman, “doesn’t” is read as “doesnít”.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1258", "cp866"),
    *("koi8-r", "koi8-u", "iso8859-7", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
]
_ASCII = re.compile(rb"[\x01-\x7f]+")
_CONTEXT = 30  # bytes
_WHOLE = re.compile("[^\x00-\x7f\udc80-\udcff]")  # a character outside ASCII
_BROKEN = re.compile("[\udc80-\udcff][\udc80-\udcbf]{0,2}")  # what is left of one character
# Bell, backspace, form feed and escape do occur in logs and source files.
_CONTROLS = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")


class Decoded(NamedTuple):
    text: str  # with plain newlines
    crlf: bool
    guess: Note | None  # to be shown


def decode(data: bytes, name: str, encoding: str | None = None) -> Decoded:
    """Bytes as text. Binary data is refused, as `name`."""
    used = encoding or _encoding_of(data)
    try:
        # Less the byte order mark, and the end-of-file mark of DOS tools.
        text = data.decode(used).removeprefix("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        damaged = errors.FILE_DAMAGED(file=name, encoding=used.upper(), line=line)
        binary = looks_binary(data.decode("latin-1")) and not encoding
        raise UsageError(errors.FILE_NOT_TEXT(file=name) if binary else damaged) from error
    except (LookupError, UnicodeError) as error:
        raise UsageError(errors.FILE_NOT_TEXT(file=name)) from error
    if looks_binary(text):
        raise UsageError(errors.FILE_NOT_TEXT(file=name))
    guess = None
    if not encoding and not used.upper().startswith(("ASCII", "UTF")):
        _refuse_damaged_utf8(data, name)
        guess = notes.READ_AS(file=name, encoding=used.upper())
    elif not encoding and used.upper().endswith(("LE", "BE")):
        guess = notes.READ_UNMARKED(file=name, encoding=used.upper())
    return Decoded(text.replace("\r\n", "\n").replace("\r", "\n"), "\r\n" in text, guess)


def _encoding_of(data: bytes) -> str:
    if not data or _ASCII.fullmatch(data):
        return "UTF-8"
    import chardet

    sample = _ASCII.sub(_shortened, data)
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))
    return found["encoding"] or "UTF-8"


def _shortened(run: re.Match[bytes]) -> bytes:
    """A few words beside a lone accent tell its language; a page of them drowns a Russian comment.

    The cut has an even length, since UTF-16 can look like ASCII too.
    """
    return run[0][:_CONTEXT] + run[0][_CONTEXT:][-_CONTEXT - len(run[0]) % 2 :]


def _refuse_damaged_utf8(data: bytes, name: str) -> None:
    """One broken byte makes it fit some code page, in which all the rest would be garbled."""
    text = data.decode(errors="surrogateescape")
    whole, broken = _WHOLE.findall(text), _BROKEN.findall(text)
    if data.startswith(codecs.BOM_UTF8) or 3 * len(broken) <= len(whole):
        decode(data, name, "UTF-8")


def looks_binary(text: str) -> bool:
    controls = len(_CONTROLS.findall(text))
    return "\0" in text or text.startswith("%PDF-") or controls > 1 + len(text) // 50


def check_encoding(name: str) -> None:
    try:
        codecs.lookup(name)
        "".encode(name)  # refuses codecs that are not for text, such as base64
    except (LookupError, ValueError) as error:
        raise UsageError(errors.UNKNOWN_ENCODING(name=name)) from error


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Like `decode`, with its guess given as a `BridgeWarning`."""
    decoded = decode(data, name, encoding)
    if decoded.guess:
        warnings.warn(BridgeWarning(decoded.guess), stacklevel=1)
    return decoded.text


def decode_argument(text: str, name: str, encoding: str | None = None) -> str:
    """An argument, which Python leaves undecoded where it is not in the locale's encoding."""
    if sys.platform == "win32" or well_formed(text) == text:  # Windows passes text, not bytes
        return well_formed(text)
    return decode_text(os.fsencode(text), name, encoding)


@contextmanager
def reading(path: Path) -> Iterator[BufferedReader]:
    name = str(path)
    try:
        if path.is_dir():
            raise UsageError(errors.FILE_IS_FOLDER(file=name))
        with path.open("rb") as file:
            yield file
    except (FileNotFoundError, ValueError) as error:
        raise UsageError(errors.FILE_NOT_FOUND(file=name)) from error
    except OSError as error:
        reason = error.strerror or str(error)
        raise UsageError(errors.FILE_UNREADABLE(file=name, reason=reason)) from error


def read_bytes(path: Path, *, max_bytes: int = MAX_TEXT_BYTES) -> bytes:
    with reading(path) as file:
        return _within(file.read(max_bytes + 1), max_bytes, str(path))


def read_text(path: Path, *, max_bytes: int = MAX_TEXT_BYTES, encoding: str | None = None) -> str:
    return decode_text(read_bytes(path, max_bytes=max_bytes), str(path), encoding)


def read_stdin(encoding: str | None = None, *, max_bytes: int = MAX_TEXT_BYTES) -> str:
    name = _("Standard input")
    data = sys.stdin.buffer.read(max_bytes + 1) if sys.stdin else b""
    return decode_text(_within(data, max_bytes, name), name, encoding)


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
