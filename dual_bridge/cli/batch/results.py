"""A batch's output file, which is also its memory of what has been sent.

A turn is noted in a second file before its click. If the batch is killed, the next one finds the
note and adds it to the results as `uncertain`, so that the prompt is not sent twice.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dual_bridge.config.atomic import write_failed, write_private
from dual_bridge.config.textfile import reading
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import BridgeError, UsageError
from dual_bridge.core.plain import safe_json, well_formed

Line = dict[str, Any]
_TORN = re.compile(rb'\{"line": [^\r\n]*')
_NEEDED = {"key", "site", "state", "turn_id"}


class Results:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._open_path = path.with_name(f".{path.name}.sending")
        self._open: dict[str, Line] = {}
        self._torn_at: int | None = None
        # Of a turn that the site amended, the last line holds.
        self._turns = {line["turn_id"]: _summary(line) for line in self._read(path)}
        self._left = [
            each for each in self._read(self._open_path) if each["turn_id"] not in self._turns
        ]
        self._turns |= {line["turn_id"]: _summary(line) for line in self._left}

    def sent(self, *, retry_failed: bool) -> Counter[tuple[str, str]]:
        """How often each input, by its key, has gone to each site."""
        counted = (each for each in self._turns.values() if not retry_failed or each[2] != "failed")
        return Counter((key, site) for key, site, _state in counted)

    def unfinished(self) -> int:
        """How many inputs were sent to a site that has never completed an answer to them."""
        answered = {each[:2] for each in self._turns.values() if each[2] == "completed"}
        return len({each[:2] for each in self._turns.values()} - answered)

    def note_sending(self, line: Line) -> None:
        self._open[line["turn_id"]] = line
        write_private(self._open_path, "".join(map(_as_text, self._open.values())))

    def add(self, line: Line) -> None:
        self._append(_as_text(line))
        self._turns[line["turn_id"]] = _summary(line)
        self._open.pop(line["turn_id"], None)
        if not self._open:
            self._open_path.unlink(missing_ok=True)

    def recover(self) -> None:
        """Finish what a killed batch left, and prove that the file can be written."""
        if self._torn_at is not None:
            os.truncate(self._path, self._torn_at)
        self._append("".join(map(_as_text, self._left)))
        self._open_path.unlink(missing_ok=True)

    def _append(self, text: str) -> None:
        try:
            with open(self._path, "a+b", opener=partial(os.open, mode=0o600)) as file:
                file.seek(max(0, file.tell() - 1))
                # An editor may have dropped the last line's end.
                file.write((b"" if file.read() in (b"", b"\n") else b"\n") + text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise write_failed(self._path, error) from error

    def _read(self, path: Path) -> Iterator[Line]:
        if not os.path.isfile(path):  # noqa: PTH113  (Path's raises for a name too long)
            return
        with reading(path) as file:
            for number, raw in enumerate(file, 1):
                try:
                    line = json.loads(raw)
                except (ValueError, RecursionError):
                    line = None
                if isinstance(line, dict) and all(isinstance(line.get(k), str) for k in _NEEDED):
                    yield line
                elif line is None and _TORN.fullmatch(raw):
                    self._torn_at = file.tell() - len(raw)  # its note in the other file stands
                elif raw.strip():
                    raise UsageError(errors.FOREIGN_OUTPUT(file=str(path), line=number))


@contextmanager
def open_results(path: Path) -> Iterator[Results]:
    """One batch at a time writes a file."""
    lock_path = path.with_name(f".{path.name}.lock")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(lock_path, timeout=0))
            stack.callback(_remove, lock_path)
            results = Results(path)
            results.recover()
        except Timeout as error:
            raise BridgeError(errors.BATCH_RUNNING(file=str(path))) from error
        except OSError as error:
            raise write_failed(path, error) from error
        yield results


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows removes it as it is released
        path.unlink()


def _summary(line: Line) -> tuple[str, str, str]:
    return line["key"], line["site"], line["state"]


def _as_text(line: Line) -> str:
    return well_formed(safe_json(line)) + "\n"
