"""A message's parts in any dialect: texts, and files that came inline. No address is fetched."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from dual_bridge.config.attachments import extension_of, media_type_of
from dual_bridge.core.errors import serve as errors
from dual_bridge.provider.transcript import File
from dual_bridge.server.failure import Failure
from dual_bridge.server.field import Field

_DATA_URL = re.compile(r"data:([^;,]*)([^,]*),", re.IGNORECASE)
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f\x7f<>:"|?*]')
_MAX_NAME_CHARS = 60  # of up to four bytes each


@dataclass(frozen=True)
class Content:
    texts: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    path: str = ""

    def texts_only(self) -> tuple[str, ...]:
        if self.files:
            raise Failure(400, errors.BAD_PART(param=self.path, kind="a file in the system text"))
        return self.texts


def read_content(content: Field) -> Content:
    if isinstance(content.value, str):
        return Content((content.value,))
    return read_parts(content.items(), content.path)


def read_parts(parts: Iterable[Field], path: str) -> Content:
    read = [_part(part) for part in parts]
    texts = tuple(each for each in read if isinstance(each, str))
    return Content(texts, tuple(each for each in read if isinstance(each, File)), path)


def _part(part: Field) -> str | File:
    match kind := part["type"].text():
        case "text" | "input_text" | "output_text":
            return part["text"].text()
        case "refusal":
            return part["refusal"].text()
        case "image_url" | "input_image":
            _refuse_stored(part["file_id"])
            url = part["image_url"]
            return _from_url(url["url"] if isinstance(url.value, dict) else url, "")
        case "file" | "input_file":
            file = part["file"] if kind == "file" else part
            _refuse_stored(file["file_id"])
            name, data = file["filename"].text(""), file["file_data"]
            if data.value is None and file.holds("file_url"):
                return _from_url(file["file_url"], name)
            if _DATA_URL.match(data.text()):
                return _from_url(data, name)
            return _file(name, "", _decoded(data, data.text()))
        case "image" | "document":
            return _from_source(part["source"], part["title"].text(""))
    raise Failure(400, errors.BAD_PART(param=part.path, kind=f"`{kind[:40]}`"))


def _from_source(source: Field, name: str) -> File:
    _refuse_stored(source["file_id"])
    kind, data = source["type"].one_of("base64", "text", "url"), source["data"]
    if kind == "url":
        return _from_url(source["url"], name)
    content = data.text().encode() if kind == "text" else _decoded(data, data.text())
    return _file(name, source["media_type"].text(""), content)


def _from_url(url: Field, name: str) -> File:
    if not (head := _DATA_URL.match(url.text())):
        raise Failure(400, errors.NOT_INLINE(param=url.path))
    data = unquote_to_bytes(url.text()[head.end() :])
    return _file(name, head[1], _decoded(url, data) if "base64" in head[2].lower() else data)


def _refuse_stored(file_id: Field) -> None:
    if file_id.value is not None:
        raise Failure(400, errors.NO_STATE(param=file_id.path))


def _decoded(field: Field, data: str | bytes) -> bytes:
    try:
        raw = data.encode("ascii") if isinstance(data, str) else data
        return base64.b64decode(b"".join(raw.split()), validate=True)
    except ValueError:
        raise Failure(400, errors.NOT_BASE64(param=field.path)) from None


def _file(name: str, media_type: str, data: bytes) -> File:
    """Sites go by a file's extension, so a name without one gets it."""
    name = _UNSAFE_IN_NAME.sub("_", re.split(r"[/\\]", name)[-1])[-_MAX_NAME_CHARS:].strip(" .")
    media_type = media_type.lower() or media_type_of(name)
    name = name or ("image" if media_type.startswith("image/") else "file")
    if not re.search(r"\.\w{1,8}$", name):
        name += extension_of(media_type)
    return File(name, media_type, data)
