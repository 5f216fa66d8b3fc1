"""The files that an `@` in the input may mean. Nothing is attached until one is picked."""

import asyncio
import heapq
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from rich.style import Style
from rich.text import Text
from textual.widgets import Static

from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import printable
from dual_bridge.i18n import _
from dual_bridge.tui.look import look_of

MENTION = re.compile(r"(?<!\S)@([^\s@]*)$")
_MOST_LISTED = 20_000
_MOST_SHOWN = 6


def project_files(exclude: Sequence[str]) -> list[str]:
    """The files and folders that `--file .` would look at, without likely secrets."""
    from dual_bridge.config.file_search import search
    from dual_bridge.config.secrets import is_secret

    try:
        found = list(islice(search(Path(), (), exclude), _MOST_LISTED))
    except (BridgeError, OSError):
        return []
    files = [path for path in found if not is_secret(path)]
    folders = {f"{folder.as_posix()}/" for path in files for folder in path.parents[:-1]}
    names = [*(path.as_posix() for path in files), *folders]
    return [name for name in names if name.isprintable()]


def best_matches(query: str, names: Sequence[str]) -> list[str]:
    """Names that hold the letters in order: first in one piece in the last part, then closest."""
    query = query.casefold()
    letters = re.compile("".join(f"[^{char}]*+({char})" for char in map(re.escape, query)))
    ranked = []
    for name in names:
        folded = name.casefold()
        if match := letters.match(folded):
            last = folded.rstrip("/").rpartition("/")[2]
            whole = (not last.startswith(query), query not in last, query not in folded)
            spread = match.end() - match.start(1) if all(whole) else 0
            ranked.append((whole, spread, name.rstrip("/").count("/"), len(name), name))
    return [rank[-1] for rank in heapq.nsmallest(_MOST_SHOWN, ranked)]


class Mentions(Static):
    def __init__(self, exclude: Sequence[str]) -> None:
        super().__init__(markup=False)
        self._exclude = exclude
        self.display = False
        self.moved = False  # once an arrow has been used, Enter picks and does not send
        self._query: str | None = None
        self._files: asyncio.Task[list[str]] | None = None
        self._shown: list[str] = []
        self._at = 0

    @property
    def highlighted(self) -> str | None:
        return self._shown[self._at] if self._shown else None

    def offer(self, query: str | None) -> None:
        """None takes the list away."""
        if query == self._query:
            return
        self._query, self.moved = query, False
        if query is None:
            self._files = None
            self._show([])
        else:
            self.run_worker(self.update_matches, group="mentions", exclusive=True)  # type: ignore[arg-type]

    async def update_matches(self) -> None:
        if (query := self._query) is None:
            return
        self._files = self._files or asyncio.create_task(
            asyncio.to_thread(project_files, self._exclude)
        )
        matches = await asyncio.to_thread(best_matches, query, await asyncio.shield(self._files))
        if query == self._query and matches != self._shown:
            self._show(matches)

    def move(self, by: int) -> None:
        self.moved = True
        self._show(self._shown, (self._at + by) % len(self._shown))

    def _show(self, names: list[str], at: int = 0) -> None:
        self._shown, self._at, self.display = names, at, bool(names)
        look = look_of(self.app)
        rows = [Text(f"  {printable(name)}") for name in names]
        if rows:
            rows[at] = Text(f"› {printable(names[at])}", look.accent + Style(bold=True))
            rows[at].append(f"  Tab {_('attach')}", look.quiet + Style(bold=False))
        self.update(Text("\n").join(rows))
