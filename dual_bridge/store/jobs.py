"""Detached commands: what each has printed, how it ended, and whether it is asked to stop."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Turn
from dual_bridge.store import rows
from dual_bridge.store.database import transaction
from dual_bridge.store.owners import Owners
from dual_bridge.store.records import SHORT_ID, Kind


@dataclass(frozen=True)
class Job:
    """One that is not `running` and has no `status` has died."""

    conversation_id: str
    started_at: float
    followed_at: float | None  # turns from then on are not its own
    browser: str
    style: str
    stop_asked: bool
    status: int | None
    running: bool


class Output(NamedTuple):
    text: str
    is_result: bool  # for standard output; else for standard error


class Jobs:
    def __init__(
        self, opened: Callable[..., AbstractContextManager[sqlite3.Connection]], owners: Owners
    ) -> None:
        self._open = opened
        self._owners = owners

    def start(self, conversation_id: str, kind: Kind, title: str, browser: str, style: str) -> None:
        """This process is the worker, until it ends or the history is closed."""
        with self._open(create=True) as db, transaction(db):
            if (job := self.of(conversation_id)) and job.running:
                raise BridgeError(errors.STILL_RUNNING(id=conversation_id[:SHORT_ID]))
            now = time.time()
            rows.put_conversation(db, conversation_id, kind, title, now)
            db.execute("DELETE FROM jobs WHERE conversation_id = ?", (conversation_id,))
            db.execute(
                "INSERT INTO jobs (conversation_id, owner, started_at, browser, style)"
                " VALUES (?, ?, ?, ?, ?)",
                (conversation_id, self._owners.claim(), now, browser, style),
            )

    def report(self, conversation_id: str, output: Sequence[Output], status: int | None) -> None:
        with self._open() as db, transaction(db):
            db.executemany(
                "INSERT INTO job_output (conversation_id, is_result, text)"
                " SELECT conversation_id, ?, ? FROM jobs WHERE conversation_id = ?",
                [(each.is_result, well_formed(each.text), conversation_id) for each in output],
            )
            query = "UPDATE jobs SET status = ? WHERE conversation_id = ?"
            db.execute(query, (status, conversation_id))

    def before_saving(self, db: sqlite3.Connection, turn: Turn) -> None:
        """A new turn behind a job that is over marks the end of the job's own."""
        query = (
            "SELECT owner, status FROM jobs WHERE conversation_id = ? AND followed_at IS NULL"
            " AND NOT EXISTS (SELECT 1 FROM turns WHERE id = ?)"
        )
        for owner, status in db.execute(query, (turn.conversation_id, turn.id)).fetchall():
            if status is not None or not self._owners.alive(owner):
                query = "UPDATE jobs SET followed_at = ? WHERE conversation_id = ?"
                db.execute(query, (turn.created_at, turn.conversation_id))

    def ask_to_stop(self, conversation_id: str) -> None:
        with self._open() as db, transaction(db):
            query = "UPDATE jobs SET stop_asked = 1 WHERE conversation_id = ?"
            db.execute(query, (conversation_id,))

    def of(self, conversation_id: str) -> Job | None:
        query = "SELECT * FROM jobs WHERE conversation_id = ?"
        with self._open() as db:
            if not (found := db.execute(query, (conversation_id,)).fetchall()):
                return None
            alive = found[0]["status"] is None and self._owners.alive(found[0]["owner"])
            # Read again, or a worker that has ended in between would pass for dead.
            for row in db.execute(query, (conversation_id,)).fetchall():
                fields = {name: row[name] for name in row.keys() if name != "owner"}  # noqa: SIM118
                return Job(**fields, running=alive and row["status"] is None)
            return None

    def output(self, conversation_id: str, skip: int = 0) -> list[Output]:
        with self._open() as db:
            query = (
                "SELECT text, is_result FROM job_output WHERE conversation_id = ?"
                " ORDER BY seq LIMIT -1 OFFSET ?"
            )
            return [Output(*row) for row in db.execute(query, (conversation_id, skip)).fetchall()]

    def running_conversations(self) -> set[str]:
        """Those in which a live process has a job or an open turn."""
        query = (
            "SELECT conversation_id, owner FROM jobs WHERE status IS NULL"
            " UNION SELECT conversation_id, owner FROM turns WHERE owner IS NOT NULL"
        )
        with self._open() as db:
            return {id_ for id_, owner in db.execute(query).fetchall() if self._owners.alive(owner)}
