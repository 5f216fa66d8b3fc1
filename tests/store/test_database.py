import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dual_bridge.core.phrase import BridgeError
from dual_bridge.store import database
from dual_bridge.store.export import render
from dual_bridge.store.history import History
from tests.store.turns import turn

HERE = Path(__file__).parent


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def foreign(path):
    path.unlink()
    run_sql(path, "CREATE TABLE notes (text)")


def scrambled(path):
    data = path.read_bytes()
    path.write_bytes(data[:-8192] + b"\xa5" * 8192)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda path: path.write_bytes(b"not a database\n" * 100), "DAMAGED"),
        (lambda path: path.write_bytes(b"x"), "DAMAGED"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "DAMAGED"),
        (scrambled, "DAMAGED"),
        (foreign, "DAMAGED"),
        (lambda path: run_sql(path, "PRAGMA user_version = 999"), "TOO_NEW"),
    ],
    ids=["text", "one byte", "truncated", "scrambled", "another program's", "newer"],
)
def test_a_file_that_cannot_be_trusted_is_named_and_left_untouched(history, path, spoil, code):
    history.save(turn())
    history.close()
    spoil(path)
    before = path.read_bytes()
    for use in (history.latest, history.clear, lambda: history.save(turn())):
        with pytest.raises(BridgeError, match=f"HISTORY_{code}") as raised:
            use()
        assert str(path) in str(raised.value)
    history.close()
    assert path.read_bytes() == before


def test_a_folder_in_the_files_place_is_named(history, path):
    path.mkdir(parents=True)
    with pytest.raises(BridgeError, match="HISTORY_UNAVAILABLE"):
        history.check()


def test_a_full_disk_refuses_the_whole_save_and_the_next_one_works(history):
    resource = pytest.importorskip("resource")
    history.save(kept := turn())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    try:
        with pytest.raises(BridgeError, match="HISTORY_FULL"):
            history.save(turn("small"), turn("large " * 100_000, state="sent"))
        assert history.turns(kept.conversation_id) == [kept]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    history.save(turn())
    assert history.latest().turn_count == 2


def test_sqlites_own_disk_full_error_is_named(history):
    history.save(turn())
    history._db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(BridgeError, match="HISTORY_FULL"):
        history.save(turn("large " * 10_000))
    assert history.latest().turn_count == 1


def test_a_file_that_stays_locked_is_named(history, path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_WAIT_S", 0.05)
    history.save(turn())
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(BridgeError, match="HISTORY_BUSY"):
            history.save(turn())
        assert history.latest().turn_count == 1


def test_a_migration_is_applied_once_and_whole_or_not_at_all(history, path, tmp_path, monkeypatch):
    history.save(turn())
    history.close()
    script = tmp_path / "next.sql"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, script])
    script.write_text("CREATE TABLE added (x);\nnot SQL;\n")
    with pytest.raises(BridgeError):
        history.check()
    script.write_text("CREATE TABLE added (x);\n")
    for _ in range(2):
        with History(path) as again:
            assert again.latest().turn_count == 1


def test_a_version_1_history_opens_and_carries_on(history, path):
    """Every release must pass this with these two files as they are."""
    path.parent.mkdir()
    shutil.copy(HERE / "version-1.db", path)
    expected = json.loads((HERE / "version-1.json").read_text("utf-8"))
    found = [json.loads(render(history.transcript(c.id), "json")) for c in history.conversations()]
    assert only_known(found, expected) == expected
    assert [hit.match for hit in history.search("ЛИССАБОН")] == ["Лиссабон"] * 2

    history.save(turn("a new turn", conversation_id=expected[0]["id"]))
    history.delete(expected[-1]["id"])
    assert (len(history.search("a new turn")), history.search("ЛИССАБОН")) == (1, [])


def only_known(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        return {key: only_known(found[key], value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [only_known(*pair) for pair in zip(found, expected, strict=True)]
    return found
