"""One owner per tab, held by an OS lock that dies with its process."""

import contextlib
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError


@dataclass(frozen=True)
class Holder:
    pid: int = 0
    command: str = "dual-bridge"
    own_tab: bool = False  # it opened the tab for itself
    opening_beside: Sequence[str] = ()  # while it opens more from this tab: the tabs from before


def _stem(tab_id: str) -> Path:
    # Not under DUAL_BRIDGE_HOME: bridges with different homes must still exclude each other.
    user = os.getuid() if sys.platform != "win32" else "user"
    folder = Path(tempfile.gettempdir(), f"dual-bridge-tabs-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / hashlib.sha256(tab_id.encode()).hexdigest()[:32]


class Claim:
    def __init__(self, tab_id: str, *, own_tab: bool, opening_beside: Sequence[str]) -> None:
        """Raises TimeoutError if another holds the tab."""
        from filelock import FileLock

        self.tab_id = tab_id
        self._owner = _stem(tab_id).with_suffix(".owner")
        self._lock = FileLock(self._owner.with_suffix(".lock"), thread_local=False)
        self._lock.acquire(blocking=False)
        # Only the subcommand: later arguments can be a prompt.
        verb = next((word for word in sys.argv[1:2] if word.isalpha()), "")
        holder = Holder(os.getpid(), f"dual-bridge {verb}".strip(), own_tab, opening_beside)
        with contextlib.suppress(OSError):
            self._owner.write_text(json.dumps(vars(holder)), "utf-8")

    def release(self) -> None:
        with contextlib.suppress(OSError):
            self._owner.unlink()
        self._lock.release()


def claim_tab(
    tab_id: str, *, own_tab: bool = False, opening_beside: Sequence[str] = ()
) -> Claim | Holder:
    try:
        return Claim(tab_id, own_tab=own_tab, opening_beside=opening_beside)
    except TimeoutError:
        try:
            return Holder(**json.loads(_stem(tab_id).with_suffix(".owner").read_text("utf-8")))
        except (OSError, ValueError, TypeError):
            return Holder()
    except OSError as error:
        raise BridgeError(errors.CANNOT_LOCK(detail=str(error))) from error


def holder_of(tab_id: str) -> Holder | None:
    if not _stem(tab_id).with_suffix(".owner").exists():
        return None
    claim = claim_tab(tab_id)
    if isinstance(claim, Holder):
        return claim
    claim.release()
    return None
