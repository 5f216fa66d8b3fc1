"""A command holds its conversation, or two would each miss the other's turns, or repeat a step.

A session that is merely open in a conversation holds nothing, so that a command can go on in it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from dual_bridge.chrome.claim import Claim, claim_tab, holder_of
from dual_bridge.core.errors.jobs import STILL_RUNNING
from dual_bridge.core.phrase import BridgeError


@contextmanager
def holding(id_: str) -> Iterator[None]:
    if not isinstance(claim := claim_tab(f"conversation {id_}"), Claim):
        raise BridgeError(STILL_RUNNING(id=id_))
    try:
        yield
    finally:
        claim.release()


def is_held_elsewhere(id_: str) -> bool:
    holder = holder_of(f"conversation {id_}")
    # A full disk leaves the holder unnamed, and it may be this process.
    return bool(holder and holder.pid and holder.pid != os.getpid())


def check_free(id_: str) -> None:
    if is_held_elsewhere(id_):
        raise BridgeError(STILL_RUNNING(id=id_))
