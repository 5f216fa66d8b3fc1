"""Deleting conversations so that no byte of them stays in the file, its log or the index.

Rows go first, with a note in `erasures`; the slow part follows. If that is cut short, the note
is still there at the next start.
"""

import sqlite3

from dual_bridge.store.database import transaction


def delete_where(db: sqlite3.Connection, condition: str, value: object, due_at: float) -> int:
    with transaction(db):
        count = db.execute(f"DELETE FROM conversations WHERE {condition}", (value,)).rowcount
        if count:
            db.execute("INSERT INTO erasures (due_at) VALUES (?)", (due_at,))
    return count


def delete_all(db: sqlite3.Connection) -> int:
    with transaction(db):
        # Emptying the index at once is far quicker than the trigger, which goes turn by turn.
        triggers = db.execute("SELECT sql FROM sqlite_master WHERE name = 'turn_removed'")
        (trigger,) = triggers.fetchall()[0]
        db.execute("DROP TRIGGER turn_removed")
        count = db.execute("DELETE FROM conversations").rowcount
        db.execute(trigger)
        db.execute("INSERT INTO search (search) VALUES ('delete-all')")
        db.execute("INSERT INTO erasures (due_at) VALUES (0)")
    return count


def is_due(db: sqlite3.Connection, now: float) -> bool:
    return bool(db.execute("SELECT 1 FROM erasures WHERE due_at <= ?", (now,)).fetchall())


def erase_if_due(db: sqlite3.Connection, now: float) -> bool:
    """False if another program's reading kept the old pages alive."""
    if not is_due(db, now):
        return True
    (last,) = db.execute("SELECT max(seq) FROM erasures").fetchall()[0]
    # The index only marks entries as deleted, until its segments are merged.
    db.execute("INSERT INTO search (search) VALUES ('optimize')")
    # secure_delete misses the copies that stay behind when SQLite moves a row between pages.
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
        return False
    db.execute("DELETE FROM erasures WHERE seq <= ?", (last,))
    return True
