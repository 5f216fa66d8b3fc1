"""The files and artifacts that Claude writes through its tools."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.sites.files import file_name, written_file
from dual_bridge.sites.reading import Said
from dual_bridge.wire.values import at, text_at, texts_at

TOOLS = ("create_file", "str_replace", "present_files", "artifacts", "bash_tool")
_MAX_CALLS = 200  # each edit reads a whole file
_WRITES = re.compile(r">|\b(?:sed|perl) +-\w*i|\b(?:mv|cp|tee|rm|patch|black|prettier)\b|open\(")
_LANGUAGES = {"text/markdown": "markdown", "text/html": "html", "image/svg+xml": "svg"}


@dataclass
class _File:
    name: str
    text: str | None = None  # None where the stream does not show all of it
    language: str = ""

    def edit(self, arguments: Any) -> None:
        old, new = text_at(arguments, "old_str"), text_at(arguments, "new_str")
        if self.text is None or self.text.count(old) != 1 or len(self.text) > MAX_ANSWER_CHARS:
            self.text = None
        else:
            self.text = self.text.replace(old, new)


def _whole(arguments: Any, key: str) -> str | None:
    return text_at(arguments, key) if isinstance(at(arguments, key), str) else None


def files_in(calls: Iterable[tuple[str, Any]]) -> list[Said]:
    """Where some files are presented, the rest were working files, which are only named."""
    files: dict[str, _File] = {}
    artifacts: dict[str, _File] = {}
    presented: set[str] = set()

    def file(path: str) -> _File:
        return files.setdefault(path, _File(path))

    for count, (tool, arguments) in enumerate(calls):
        if count >= _MAX_CALLS:
            return [written_file(each.name, None) for each in (files | artifacts).values()]
        match tool:
            case "create_file":
                file(text_at(arguments, "path")).text = _whole(arguments, "file_text")
            case "str_replace":
                file(text_at(arguments, "path")).edit(arguments)
            case "present_files":
                presented.update(file(path).name for path in texts_at(arguments, "filepaths"))
            case "bash_tool" if _WRITES.search(command := text_at(arguments, "command")):
                for each in files.values():
                    each.text = None if file_name(each.name) in command else each.text
            case "artifacts":
                _write_artifact(artifacts, arguments)
    for path in files.keys() - presented if presented else ():
        files[path].text = None
    return [written_file(f.name, f.text, f.language) for f in (files | artifacts).values()]


def _write_artifact(artifacts: dict[str, _File], arguments: Any) -> None:
    name = text_at(arguments, "id")
    artifact = artifacts.setdefault(name, _File(name))
    artifact.name = text_at(arguments, "title").replace("/", " ") or artifact.name
    language = text_at(arguments, "language") or _LANGUAGES.get(text_at(arguments, "type"), "")
    artifact.language = language or artifact.language or "text"
    if at(arguments, "command") == "update":
        artifact.edit(arguments)
    else:
        artifact.text = _whole(arguments, "content")
