"""The prompts of a batch: one on each line, or JSON Lines."""

import copy
import hashlib
import json
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from dual_bridge.config.context import Context
from dual_bridge.config.textfile import read_stdin, read_text
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.routing import check_prompt, is_blank
from dual_bridge.i18n import _

MAX_BATCH_BYTES = 100_000_000


class _Line(BaseModel):
    """Any other key is the person's own, and comes back with the result."""

    model_config = ConfigDict(extra="allow", strict=True)

    prompt: str
    id: str | int | float | None = None
    files: list[str] | str | None = []
    model: str | None = None
    effort: str | None = None
    search: bool | None = None
    temporary: bool | None = None


@dataclass(frozen=True)
class Item:
    """`key` tells it from the others whatever its line, so the file can be edited between runs."""

    line: int
    key: str
    given: _Line = field(repr=False)
    folder: Path

    def context(self, shared: Context) -> Context:
        files = [self.given.files] if isinstance(self.given.files, str) else self.given.files or []
        # An empty cell of a spreadsheet names no file, and least of all the whole folder.
        paths = [self.folder / os.path.expanduser(each) for each in files if not is_blank(each)]  # noqa: PTH111
        return copy.deepcopy(shared).add(paths) if paths else shared

    def prompt(self, context: Context) -> Prompt:
        given = self.given.model_dump(include=set(Options.model_fields))
        options = Options(**{name: value for name, value in given.items() if value != ""})
        prompt = context.prompt(self.given.prompt, options)
        check_prompt(prompt.text)
        return prompt

    @property
    def fields(self) -> dict[str, Any]:
        """What names it in a result."""
        given = self.given
        return {
            "line": self.line,
            "id": given.id,
            "prompt": given.prompt,
            "data": given.model_extra,
            "key": self.key,
        }


def read_items(file: Path, encoding: str | None) -> list[Item]:
    if str(file) == "-":
        text = read_stdin(encoding, max_bytes=MAX_BATCH_BYTES)
    else:
        text = read_text(file, max_bytes=MAX_BATCH_BYTES, encoding=encoding)
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if not is_blank(line)]
    if not lines:
        raise UsageError(errors.EMPTY_BATCH(file=str(file)))
    is_json = file.suffix.lower() in (".jsonl", ".ndjson", ".json")
    is_json |= "".join(lines[0][1].split()).startswith('{"')
    items, seen = [], Counter[str]()
    for number, line in lines:
        given = _parsed(line, file, number) if is_json else _Line(prompt=line.strip())
        known = given.model_dump(include=set(_Line.model_fields), exclude_defaults=True)
        digest = hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()[:20]
        seen[digest] += 1
        items.append(Item(number, f"{digest}-{seen[digest]}", given, file.parent))
    return items


def _parsed(line: str, file: Path, number: int) -> _Line:
    try:
        value = json.loads(line, parse_constant=lambda _nan: None)  # the output must be JSON
        given = _Line.model_validate({"prompt": value} if isinstance(value, str) else value)
        if "file" not in (given.model_extra or ()):  # else its prompt would go without the file
            return given
        reason = _('Write "files", not "file".')
    except ValidationError as error:
        key = next(iter(error.errors()[0]["loc"]), "prompt")
        reason = _('"{key}" is missing, or of the wrong type.').format(key=key)
    except (ValueError, RecursionError):
        reason = _(
            'It is not JSON by itself. Write one object with a "prompt" on each line, '
            "with no list around them and no commas between them."
        )
    raise UsageError(errors.BAD_LINE(file=str(file), line=number, reason=reason))
