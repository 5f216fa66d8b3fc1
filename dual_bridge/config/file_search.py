"""The files that a folder or a glob stands for."""

import os
import re
import shutil
import subprocess
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from dual_bridge.config.textfile import read_text
from dual_bridge.core.errors import files as errors
from dual_bridge.core.phrase import UsageError

_WILDCARD = re.compile(r"[*?[]")
_GIT_S = 5
_VERSION_CONTROL = (".git", ".hg", ".svn", ".jj")
# Git judges each path by itself, where pathspec lets a rule for a folder decide for all below it.
# So paths and rules both get an ending, which no parent folder has.
_FOLDER, _FILE, _EITHER = "\x01d", "\x01f", "\x01?"


class _Rules(NamedTuple):
    """The patterns of one .gitignore, which hold below its folder."""

    folder: Path
    spec: GitIgnoreSpec

    def ignores(self, path: Path, is_folder: bool) -> bool | None:
        relative = _composed(path.relative_to(self.folder).as_posix())
        return self.spec.check_file(relative + (_FOLDER if is_folder else _FILE)).include


def _composed(name: str) -> str:
    """A Mac may spell the é of a file's name as two characters, where a keyboard types one."""
    return unicodedata.normalize("NFC", name)


def _fits(name: str, glob: str) -> bool:
    return fnmatch(_composed(name), _composed(glob))


def _ignored(rules: Sequence[_Rules], path: Path, is_folder: bool) -> bool:
    verdicts = (each.ignores(path, is_folder) for each in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _patterns(lines: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(map(_composed, lines))
    except (ValueError, re.error) as error:
        raise UsageError(errors.BAD_GLOB(pattern=", ".join(lines))) from error


def _exclusions(globs: Sequence[str], folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
    """Each with the name that it knows the folder by.

    A pattern may be written from the folder, with the names that the site sees, from where the
    command runs, or as an absolute path.
    """
    globs = [re.sub(r"^\./", "/", os.path.expanduser(each)) for each in globs]  # noqa: PTH111
    whole, near = Path(os.path.abspath(folder)), {Path(), Path(folder.name), folder}  # noqa: PTH100
    if folder.is_absolute():  # a plain word must not match the folders above it
        near.remove(folder)
        with suppress(OSError, ValueError):
            near.add(whole.relative_to(Path.cwd()))
    absolute = _patterns([each for each in globs if Path(each).is_absolute()])
    return [(whole, absolute), *((each, _patterns(globs)) for each in near)]


def split_glob(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The folder before the first wildcard, and the rest. What exists is never a glob."""
    for index, part in enumerate(path.parts):
        if _WILDCARD.search(part) and not os.path.lexists(Path(*path.parts[: index + 1])):
            return Path(*path.parts[:index]), path.parts[index:]
    return path, ()


def search(folder: Path, glob: Sequence[str], exclude: Sequence[str]) -> Iterator[Path]:
    """What is in a folder and not ignored, in order. Links and unreadable folders are entries."""
    top = Path(os.path.realpath(folder))
    excluded = _exclusions(exclude, folder)
    wanted = _patterns(["/" + "/".join(glob)] if glob else ["*"])
    fixed = glob[: glob.index("**")] if "**" in glob else glob
    pending = [(top, True, _inherited_rules(top))]
    while pending:
        path, is_folder, rules = pending.pop()
        relative = path.relative_to(top)
        entries = _entries(path) if is_folder else None
        if entries is None:
            if wanted.match_file(_composed(relative.as_posix())):
                yield folder / relative
            continue
        rules = [*_rules_of(path, ".gitignore"), *rules]
        depth = len(relative.parts)
        for name, is_folder in reversed(entries):
            if name in _VERSION_CONTROL or (depth < len(fixed) and not _fits(name, fixed[depth])):
                continue
            if not _ignored(rules, path / name, is_folder) and not any(
                spec.match_file(_composed((start / relative / name).as_posix()) + "/" * is_folder)
                for start, spec in excluded
            ):
                pending.append((path / name, is_folder, rules))


def _entries(folder: Path) -> list[tuple[str, bool]] | None:
    try:
        with os.scandir(folder) as found:
            return sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in found)
    except OSError:
        return None


def _inherited_rules(folder: Path) -> list[_Rules]:
    """The repository's rules from above, nearest first; none that hold above an ignored folder."""
    chain = [folder, *folder.parents]
    root = next((each for each in chain if os.path.lexists(each / ".git")), folder)
    rules = _rules_of(root, ".git/info/exclude")
    if os.path.lexists(root / ".git"):
        rules += _rules_of(root, _global_excludes(root))
    for step in reversed(chain[: chain.index(root)]):
        rules = [*_rules_of(step.parent, ".gitignore"), *rules]
        rules = [] if _ignored(rules, step, True) else rules  # it was named all the same
    return rules


def _global_excludes(repository: Path) -> Path:
    git = shutil.which("git")
    if git and Path(git).is_absolute():  # Windows would also run one from the working folder
        with suppress(OSError, subprocess.SubprocessError):
            asking = [git, "-C", str(repository), "config", "--path", "core.excludesFile"]
            quiet = subprocess.DEVNULL
            named = subprocess.check_output(asking, stdin=quiet, stderr=quiet, timeout=_GIT_S)
            return Path(os.fsdecode(named).rstrip("\r\n"))
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")


def _rules_of(folder: Path, name: str | Path) -> list[_Rules]:
    file = folder / name
    if not os.path.isfile(file):  # noqa: PTH113  (Path's raises in a folder closed to us)
        return []
    found: list[Any] = []
    for line in read_text(file).split("\n"):
        try:
            found += _patterns([_with_ending(line)]).patterns
        except UsageError:  # git passes over such a line too
            continue
    return [_Rules(folder, GitIgnoreSpec(found))]


def _with_ending(line: str) -> str:
    line = line if line.endswith("\\ ") else line.rstrip(" ")
    rule = line.removesuffix("/")
    if rule in ("", "!"):
        return ""
    rule += "/*" if rule.removeprefix("!").rpartition("/")[2] == "**" else ""
    return rule + (_FOLDER if line.endswith("/") else _EITHER)
