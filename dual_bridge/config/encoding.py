"""Bytes to text, in the encodings that people's editors and shells really write."""

import codecs
import re

from dual_bridge.core.errors import config as errors
from dual_bridge.core.phrase import UsageError

_MARKS = (  # UTF-32's first, since one of them starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Among every known code page, a short text too often fits one that nobody uses.
_LEGACY = [
    *("cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp866", "koi8-r"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
]
_ALPHABETS = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "àáâãçéêíóôõú", "àèéìòóù", "åäæéöø")
_WESTERN_SIGNS = "\xa0€£©®™°±²³µ·«»½×÷¡¿§ªº‘’“”„–—…•"
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|\b[À-ÿ]{2,}\b|[a-z][³¿£±][a-zà-ÿ]")
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\x7fELF")
# Bell, backspace, form feed and escape do occur in logs and source files.
_CONTROLS = re.compile("[\x01-\x06\x0e-\x1a\x1c-\x1f]")
_NON_ASCII = re.compile("[^\x00-\x7f]")


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text without its byte order mark, and its encoding. `name` is for the error."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return _checked(_strictly(data[len(mark) :], encoding, name), name), encoding
    if data.startswith(_SIGNATURES):
        raise UsageError(errors.FILE_NOT_TEXT(file=name))
    encoding = _wide(data) or ("utf-8" if _meant_as_utf8(data) else _legacy(data, name))
    return _checked(_strictly(data, encoding, name), name), encoding


def _strictly(data: bytes, encoding: str, name: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        problem = errors.FILE_DAMAGED(file=name, encoding=encoding.upper(), line=line)
        raise UsageError(problem) from error


def _checked(text: str, name: str) -> str:
    text = text.removesuffix("\x1a")  # the end-of-file mark of DOS tools
    if _looks_binary(text):
        raise UsageError(errors.FILE_NOT_TEXT(file=name))
    return text


def _looks_binary(text: str) -> bool:
    return "\0" in text or len(_CONTROLS.findall(text)) > 1 + len(text) // 50


def _wide(data: bytes) -> str | None:
    """UTF-16 without a mark. Its ASCII gives zero bytes, and other scripts give control bytes."""
    if not _looks_binary(data.decode("latin-1")):
        return None
    readings = {}
    for encoding in ("utf-16-le", "utf-16-be"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        visible = "".join(text.split()).replace("\u200d", "").replace("\x1b", "")
        # Text has spaces, and keeps to a few blocks of Unicode; misread bytes scatter.
        spaces, blocks = text.count(" ") + text.count("\n"), {ord(char) >> 8 for char in text}
        if visible.isprintable() and (spaces or len(blocks) <= 2 or data.count(0) * 8 < len(data)):
            readings[encoding] = (-spaces, len(blocks), max(blocks))
    return min(readings, key=readings.__getitem__, default=None)


def _meant_as_utf8(data: bytes) -> bool:
    """Also when a few bytes are broken: read as a code page, all the rest would be garbled."""
    text = data.decode("utf-8", "surrogateescape")
    broken = len(text) - len(data.decode("utf-8", "ignore"))
    return broken * 4 <= len(_NON_ASCII.findall(text))


def _legacy(data: bytes, name: str) -> str:
    if not _looks_binary(data.decode("latin-1")):
        if _reads_as_western(data.decode("cp1252", "replace")):
            return "cp1252"
        import chardet

        # The detector looks only at the start, which in a source file may all be ASCII.
        sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
        if found := chardet.detect(sample, include_encodings=_LEGACY)["encoding"]:
            return found
    raise UsageError(errors.FILE_NOT_TEXT(file=name))


def _reads_as_western(text: str) -> bool:
    """A few accents or signs are too little for a detector, but show in one language's letters."""
    letters = set("".join(_NON_ASCII.findall(text)).lower()) - set(_WESTERN_SIGNS)
    return not _NOT_WESTERN.search(text) and any(letters <= set(each) for each in _ALPHABETS)
