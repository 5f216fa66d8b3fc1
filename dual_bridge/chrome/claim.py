"""One owner per tab, held by an OS lock that dies with its process.

Beside each lock stands a file that names its holder. A release removes both, so a holder's file
beside a free lock was left by a bridge that was killed.
"""

import contextlib
import functools
import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from dual_bridge.config.atomic import folder_mode
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_GUARD_S = 2
_ABANDONED_KEPT_S = 7 * 24 * 3600


@dataclass(frozen=True)
class Holder:
    pid: int = 0
    command: str = "dual-bridge"
    own_tab: bool = False  # it opened the tab for itself
    opening_beside: Sequence[str] = ()  # while it opens more from this tab: the tabs from before


def lock_folder() -> Path:
    """The same for all of a user's bridges, whatever their TMPDIR, HOME or DUAL_BRIDGE_HOME."""
    if sys.platform == "win32":
        return platformdirs.user_cache_path("dual-bridge", appauthor=False) / "tabs"
    return Path("/tmp", f"dual-bridge-tabs-{os.getuid()}")


class Claim:
    def __init__(self, tab_id: str, lock: "BaseFileLock") -> None:
        self.tab_id = tab_id
        self._lock = lock

    def give_to_person(self) -> None:
        """Should we be killed now, the next bridge may take the tab."""
        with contextlib.suppress(OSError), _guarded():
            _name_holder(_stem(self.tab_id), own_tab=False)

    def release(self) -> None:
        with contextlib.suppress(OSError), _guarded():
            self._lock.release()
            _remove(_stem(self.tab_id))
        self._lock.release()


def claim_tab(
    tab_id: str, *, own_tab: bool = False, opening_beside: Sequence[str] = ()
) -> Claim | Holder:
    stem = _stem(tab_id)
    with _reporting(), _guarded():
        _sweep_once(stem.parent)
        if not (lock := _try_lock(stem)):
            return _last_holder(stem) or Holder()
        with contextlib.suppress(OSError):
            _name_holder(stem, own_tab=own_tab, opening_beside=opening_beside)
        return Claim(tab_id, lock)


def try_slot(name: str) -> "BaseFileLock | None":
    """A lock with no holder's file, which stays when released and so needs no guard."""
    with _reporting():
        folder = _own_folder() / "slots"
        folder.mkdir(exist_ok=True)
        return _try_lock(folder / _stem(name).name)


def holder_of(tab_id: str) -> Holder | None:
    stem = _stem(tab_id)
    if not stem.with_suffix(".owner").exists():
        return None
    with _reporting(), _guarded():
        return (_last_holder(stem) or Holder()) if _is_held(stem) else None


def is_abandoned(tab_id: str) -> bool:
    """Whether a bridge opened this tab for itself, and was killed."""
    last = _last_holder(_stem(tab_id))
    return bool(last and last.own_tab and not holder_of(tab_id))


def _stem(tab_id: str) -> Path:
    return lock_folder() / hashlib.sha256(tab_id.encode()).hexdigest()[:32]


@contextlib.contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BridgeError(errors.CANNOT_LOCK(detail=str(error))) from error


def _own_folder() -> Path:
    folder = lock_folder()
    folder.mkdir(mode=folder_mode(), parents=True, exist_ok=True)
    if sys.platform != "win32" and folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    return folder


@contextlib.contextmanager
def _guarded() -> Iterator[None]:
    """Locks are taken and removed one at a time, or two bridges could lock different files."""
    from filelock import FileLock

    with FileLock(_own_folder() / "guard").acquire(timeout=_GUARD_S, poll_interval=0.002):
        yield


def _try_lock(stem: Path) -> "BaseFileLock | None":
    from filelock import FileLock

    lock = FileLock(stem.with_suffix(".lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        return None
    return lock


def _is_held(stem: Path) -> bool:
    if lock := _try_lock(stem):
        lock.release()
        stem.with_suffix(".lock").unlink(missing_ok=True)
    return lock is None


def _name_holder(stem: Path, *, own_tab: bool, opening_beside: Sequence[str] = ()) -> None:
    # Only the subcommand: later arguments can be a prompt.
    verb = next((word for word in sys.argv[1:2] if word.isalpha()), "")
    holder = Holder(os.getpid(), f"dual-bridge {verb}".strip(), own_tab, opening_beside)
    stem.with_suffix(".owner").write_text(json.dumps(vars(holder)), "utf-8")


def _last_holder(stem: Path) -> Holder | None:
    try:
        return Holder(**json.loads(stem.with_suffix(".owner").read_text("utf-8")))
    except (OSError, ValueError, TypeError):
        return None


def _remove(stem: Path) -> None:
    for suffix in (".owner", ".lock"):
        stem.with_suffix(suffix).unlink(missing_ok=True)


@functools.cache
def _sweep_once(folder: Path) -> None:
    """Remove what killed bridges left. The mark of an abandoned tab stays for a week."""
    for stem in {file.with_suffix("") for file in folder.glob("*.*")}:
        with contextlib.suppress(OSError):
            last = _last_holder(stem)
            age = time.time() - stem.with_suffix(".owner").stat().st_mtime if last else 0
            if not (last and last.own_tab and age < _ABANDONED_KEPT_S) and not _is_held(stem):
                _remove(stem)
