"""Telling the turns of a live process from those that a dead one left behind.

Each writer holds an OS lock on a file of its own. The system frees it however the process ends,
and unlike a process id it is never reused.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from dual_bridge.config.atomic import private_dir
from dual_bridge.core.errors import history as errors
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.turn import Turn, TurnState

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SETTLED_S = 3600


class Owners:
    def __init__(self, database: Path) -> None:
        self._folder = Path(f"{database.resolve()}-writers")
        self._name = new_id()
        self._held: BaseFileLock | None = None

    def _lock(self, owner: str) -> "BaseFileLock":
        from filelock import FileLock  # slow to import, and most readers never need it

        return FileLock(self._folder / owner, timeout=0, mode=0o600, thread_local=False)

    def claim(self) -> str:
        """This writer's name, alive until `release`."""
        if self._held is None:
            private_dir(self._folder)
            lock = self._lock(self._name)
            lock.acquire()
            self._held = lock
            self._sweep()
        return self._name

    def release(self) -> None:
        if self._held is not None:
            self._held.release()
            self._held = None
            self._forget(self._name)

    def alive(self, owner: str) -> bool:
        if owner == self._name:
            return self._held is not None
        if not owner.isalnum() or not (self._folder / owner).exists():
            return False
        try:
            with self._lock(owner):
                pass
        except OSError:  # held, or beyond telling: either way its turns are left alone
            return True
        self._forget(owner)
        return False

    @contextmanager
    def erasing(self) -> Iterator[bool]:
        """Mark an erasure as under way. False if another is, which a start need not sit out."""
        lock, alone = self._lock(".erasing"), True
        try:
            private_dir(self._folder)
            lock.acquire()
        except (OSError, BridgeError) as error:
            alone = not isinstance(error, TimeoutError)
        try:
            yield alone
        finally:
            lock.release()

    def _sweep(self) -> None:
        """Remove the files of writers that were killed while idle."""
        with suppress(OSError):
            for file in list(self._folder.iterdir()):
                # A new file may be a moment away from being locked.
                if time.time() - file.stat().st_mtime > _SETTLED_S:
                    self.alive(file.name)

    def _forget(self, owner: str) -> None:
        with suppress(OSError):
            (self._folder / owner).unlink()


def interrupted(turn: Turn) -> Turn:
    """How a turn ends when its process ended first."""
    if turn.answer.text or turn.answer.reasoning:
        state, problem = TurnState.INCOMPLETE, errors.CUT_IN_ANSWER()
    elif turn.state in (TurnState.QUEUED, TurnState.PREPARING):
        state, problem = TurnState.FAILED, errors.CUT_BEFORE_SEND()
    else:
        state, problem = TurnState.UNCERTAIN, errors.CUT_AFTER_SEND()
    return turn.model_copy(update={"state": state, "error": problem, "confirmed": False})
