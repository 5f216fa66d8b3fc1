"""The SQLite file: opening it safely, migrating it, and naming its failures."""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dual_bridge.config.atomic import private_dir
from dual_bridge.core.errors import history as errors
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.store.search import searchable

APPLICATION_ID = int.from_bytes(b"dBrg")
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
FILE_ENDINGS = ("", "-wal", "-shm")
# Up to this size, work on the whole file is too quick to feel.
SMALL_BYTES = 4_000_000
# Long enough to sit out another process that is erasing from a large history.
BUSY_WAIT_S = 15.0
_SMALLEST_PAGE = 512
# Closing any descriptor of a file drops all of this process's locks on it, SQLite's too.
_creating = threading.Lock()


@contextmanager
def named_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise BridgeError(_problem(error, str(path))) from error


def _problem(error: sqlite3.Error | OSError, file: str) -> Problem:
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EFBIG):
            return errors.FULL(file=file)
        return errors.UNAVAILABLE(file=file, reason=error.strerror or str(error))
    code = _primary_code(error)
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return errors.FULL(file=file)
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL):
        return errors.BUSY(file=file)
    if str(error).startswith(("no such module", "no such tokenizer")):
        return errors.OLD_SQLITE(version=sqlite3.sqlite_version)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith(
        ("Could not decode", "no such table", "no such column", "vtable constructor")
    ):
        return errors.DAMAGED(file=file)
    return errors.UNAVAILABLE(file=file, reason=str(error))


def _primary_code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """IMMEDIATE waits for other writers at the start; a later upgrade would fail at once."""
    db.execute(f"BEGIN {mode}")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def connect(path: Path | None) -> sqlite3.Connection:
    """Open the history at `path`, or with None an empty one in memory."""
    if sqlite3.sqlite_version_info < (3, 35):
        raise BridgeError(errors.OLD_SQLITE(version=sqlite3.sqlite_version))
    if path:
        _create(path)
    db = sqlite3.connect(
        path or ":memory:", timeout=BUSY_WAIT_S, isolation_level=None, check_same_thread=False
    )
    try:
        db.row_factory = sqlite3.Row
        db.create_function("searchable", 3, searchable, deterministic=True)
        if path:
            _vet(db, path)
            _restrict(path)
            _use_wal(db)
        # NORMAL loses nothing when the process dies, and spares each send a wait for the disk.
        db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            "PRAGMA trusted_schema = ON; PRAGMA journal_size_limit = 16000000;"
        )
        _migrate(db)
    except BaseException:
        db.close()
        raise
    return db


def _create(path: Path) -> None:
    private_dir(path.parent)
    with _creating, suppress(FileExistsError):
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def _restrict(path: Path) -> None:
    """A copy or a restored backup may have come with wider permissions."""
    for suffix in FILE_ENDINGS:
        file = Path(f"{path.resolve()}{suffix}")
        with suppress(OSError):
            if (mode := file.stat().st_mode) & 0o077:
                file.chmod(mode & 0o700)


def _vet(db: sqlite3.Connection, path: Path) -> None:
    """Refuse a file that is not ours to write, before anything is written."""
    damaged = BridgeError(errors.DAMAGED(file=str(path)))
    size = path.stat().st_size
    if 0 < size < _SMALLEST_PAGE:  # SQLite would take a one-byte file for a new one
        raise damaged
    with transaction(db, "DEFERRED"):
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            if _version(db) or db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise damaged
        elif _version(db) > len(MIGRATIONS):
            raise BridgeError(errors.TOO_NEW(file=str(path)))
        elif size <= SMALL_BYTES and db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise damaged


def _use_wal(db: sqlite3.Connection) -> None:
    # When two processes switch a new file at once, SQLite fails one without waiting.
    deadline = time.monotonic() + BUSY_WAIT_S
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    if _version(db) == len(MIGRATIONS):
        return
    with transaction(db):
        applied = _version(db)  # again: another process may have been quicker
        for number, file in enumerate(MIGRATIONS[applied:], applied + 1):
            for statement in _statements(file.read_text("utf-8")):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would commit the transaction around it."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
