import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dual_bridge.core.phrase import BridgeError
from dual_bridge.store import database, erase
from dual_bridge.store.history import History
from dual_bridge.store.records import Run
from tests.store.turns import turn

# The index shares the leading bytes of its terms, so the scan is for any single letter.
# Each takes four bytes, of which the last three are enough to tell it.
SECRET = "𐌰𐌱𐌲𐌳𐌴𐌵𐌶𐌷"


def traces(home):
    files = [file for file in home.iterdir() if file.is_file()]
    return [f.name for f in files if any(c.encode()[1:] in f.read_bytes() for c in SECRET)]


def fill(history):
    """Two conversations that stream side by side, so that their rows share and change pages."""
    chance = random.Random(1)
    for _ in range(15):
        for id, word in (("secret", SECRET), ("kept", "ordinary")):
            fields = {"conversation_id": id, "id": str(chance.random()), "url": f"http://x/{word}"}
            for state in ("sent", "generating", "incomplete", "completed"):
                text = f"{word} " * chance.choice([1, 10, 40, 400])
                history.save(turn(word, text, reasoning=word, state=state, **fields))
    history.save_run(Run("r", "secret", "debate", "done", SECRET, SECRET))


def test_delete_leaves_no_byte_in_the_file_its_log_or_the_index(history, path, home):
    fill(history)
    with History(path) as other:  # keeps the log in existence
        assert other.search(SECRET[:3]) and traces(home)
        history.delete("sec")
        assert traces(home) == []
        assert other.search(SECRET[:3]) == []
        assert len(other.search("ordinary", 99)) == 45
        assert [c.id for c in other.conversations()] == ["kept"]


def test_delete_also_erases_copies_left_where_rows_outgrew_their_page(history, home):
    chance = random.Random(7)  # a layout in which secure_delete alone leaves one behind
    for size in (0, 2, 8):
        for number in range(40):
            for id, word in (("secret", SECRET), ("kept", "ordinary")):
                text = f"{word} " * size * chance.randrange(4)
                fields = {"id": f"{id}{number}", "conversation_id": id, "state": "generating"}
                history.save(turn(word, text, **fields))
    history.delete("secret")
    assert traces(home) == []


def test_clear_leaves_no_byte_and_a_working_history(history, home):
    fill(history)
    assert history.clear() == 2
    assert traces(home) == []
    history.save(turn(SECRET))
    assert len(history.search(SECRET)) == 1
    history.delete("c0")
    assert traces(home) == []


def test_one_wrong_id_deletes_nothing(history):
    history.save(turn())
    with pytest.raises(BridgeError, match="HISTORY_NOT_FOUND"):
        history.delete("c0", "ff")
    assert history.latest()


def test_an_erasure_that_a_reader_blocks_is_admitted_and_finished_later(path, home, monkeypatch):
    monkeypatch.setattr(database, "BUSY_WAIT_S", 0.05)
    with History(path) as history:
        history.save(turn(SECRET))
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM turns").fetchall()
            with pytest.raises(BridgeError, match="HISTORY_NOT_ERASED"):
                history.delete("c0")
        assert traces(home)
        with History(path) as next_start:
            assert next_start.latest() is None
        assert traces(home) == []


def test_neither_a_read_nor_another_start_waits_for_an_erasure(history, path, home, monkeypatch):
    fill(history)
    erase_if_due, seen = erase.erase_if_due, []

    def meanwhile():
        with History(path) as starting:
            return [[c.id for c in each.conversations()] for each in (history, starting)]

    def slowly(db, now):
        monkeypatch.setattr(erase, "erase_if_due", lambda *_: seen.append("erased twice"))
        seen.append(pool.submit(meanwhile).result(30))
        return erase_if_due(db, now)

    monkeypatch.setattr(erase, "erase_if_due", slowly)
    with ThreadPoolExecutor() as pool:
        history.delete("secret")
    assert (seen, traces(home)) == ([[["kept"], ["kept"]]], [])
