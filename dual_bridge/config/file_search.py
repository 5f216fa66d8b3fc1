"""The files that a folder or a glob stands for."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from dual_bridge.config.textfile import decode, read_bytes
from dual_bridge.core.errors import files as errors
from dual_bridge.core.phrase import UsageError

_WILDCARD = re.compile(r"[*?[]")
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")


class _Rules(NamedTuple):
    """The patterns of one .gitignore, which hold below its folder."""

    folder: Path
    spec: GitIgnoreSpec

    def ignores(self, path: Path, is_folder: bool) -> bool | None:
        relative = path.relative_to(self.folder).as_posix()
        return self.spec.check_file(relative + "/" * is_folder).include


def patterns(lines: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error) as error:
        raise UsageError(errors.BAD_GLOB(pattern=", ".join(lines))) from error


def split_glob(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The folder before the first wildcard, and the rest. What exists is never a glob."""
    for index, part in enumerate(path.parts):
        if _WILDCARD.search(part) and not os.path.lexists(Path(*path.parts[: index + 1])):
            return Path(*path.parts[:index]), path.parts[index:]
    return path, ()


def search(folder: Path, glob: Sequence[str], exclude: GitIgnoreSpec) -> Iterator[Path]:
    """What is in a folder and not ignored, in order. Links and unreadable folders are entries."""
    top = folder.resolve()
    wanted = patterns(["/" + "/".join(glob)] if glob else ["*"])
    fixed = glob[: glob.index("**")] if "**" in glob else glob
    pending = [(top, True, _inherited_rules(top))]
    while pending:
        path, is_folder, rules = pending.pop()
        relative = path.relative_to(top)
        entries = _entries(path) if is_folder else None
        if entries is None:
            if wanted.match_file(relative):
                yield folder / relative
            continue
        rules = [*_rules_of(path, ".gitignore"), *rules]
        depth = len(relative.parts)
        for name, is_folder in reversed(entries):
            if name in _VERSION_CONTROL or (depth < len(fixed) and not fnmatch(name, fixed[depth])):
                continue
            # A pattern may be written from the folder, or from where the command runs.
            spellings = (relative / name, folder / relative / name)
            if any(exclude.match_file(each.as_posix() + "/" * is_folder) for each in spellings):
                continue
            verdicts = (each.ignores(path / name, is_folder) for each in rules)
            if not next((verdict for verdict in verdicts if verdict is not None), False):
                pending.append((path / name, is_folder, rules))


def _entries(folder: Path) -> list[tuple[str, bool]] | None:
    try:
        with os.scandir(folder) as found:
            return sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in found)
    except OSError:
        return None


def _inherited_rules(folder: Path) -> list[_Rules]:
    """The repository's rules from above, nearest first, less those that ignore the whole folder."""
    chain = [folder, *folder.parents]
    root = next((each for each in chain if os.path.lexists(each / ".git")), folder)
    above = chain[1 : chain.index(root) + 1]
    rules = [each for parent in above for each in _rules_of(parent, ".gitignore")]
    rules += _rules_of(root, ".git/info/exclude")
    return [each for each in rules if each.folder == folder or not each.ignores(folder, True)]


def _rules_of(folder: Path, name: str) -> list[_Rules]:
    file = folder / name
    if not os.path.isfile(file):  # noqa: PTH113  (Path's raises in a folder closed to us)
        return []
    found: list[Any] = []
    for line in decode(read_bytes(file), str(file)).text.split("\n"):
        try:
            found += patterns([line]).patterns
        except UsageError:  # git passes over such a line too
            continue
    return [_Rules(folder, GitIgnoreSpec(found))]
