import random
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from dual_bridge.store.history import History

# What a turn may show after its last reported commit: that one, or the next.
AFTER_STEP = (
    {"failed", "uncertain"},
    {"uncertain", "incomplete"},
    {"incomplete", "completed"},
    {"completed"},
)


@pytest.fixture
def writers(path):
    with ExitStack() as stack:

        def start(names, turns):
            """Processes that are loaded, and wait for `begin`."""
            processes = []
            for name in names:
                process = subprocess.Popen(
                    [sys.executable, "-m", "tests.store.writer", path, name, str(turns)],
                    cwd=Path(__file__).parents[2],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
                processes.append(stack.enter_context(process))
                stack.callback(process.kill)
            assert all(process.stdout.readline() == "ready\n" for process in processes)
            return processes

        yield start


def begin(*processes):
    for process in processes:
        print(file=process.stdin, flush=True)


def test_a_kill_at_any_moment_loses_no_commit(writers, path):
    seed = random.randrange(10**9)
    print("seed", seed)
    chance, committed = random.Random(seed), {}
    for process in writers("abcde", 10**6):
        begin(process)
        lines = [process.stdout.readline() for _ in range(chance.randrange(1, 60))]
        process.kill()
        committed.update(line.split() for line in lines + process.stdout.readlines())
        process.wait()

    with History(path) as history:
        for id, step in committed.items():
            stored = history.turn(id)
            assert stored.state in AFTER_STEP[int(step)]
            assert stored.answer.text.startswith("so far") or int(step) < 2
            assert id in {hit.turn_id for hit in history.search(id, 10**6)}
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_two_processes_share_a_new_file_and_only_a_dead_one_loses_its_turns(writers, path):
    doomed, survivor = writers("ab", 20)
    begin(doomed, survivor)
    for process in (doomed, survivor):
        assert "holding\n" in iter(process.stdout.readline, "")

    def states(history, name):
        return [turn.state for turn in history.turns(f"{name}-open")]

    with History(path) as watching:
        assert [len(watching.turns(name)) for name in "ab"] == [20, 20]
        assert states(watching, "a") == ["queued", "sent", "generating"]
        doomed.kill()
        doomed.wait()
        with History(path) as opened_later:
            for history in (watching, opened_later, watching):
                assert states(history, "a") == ["failed", "uncertain", "incomplete"]
                assert states(history, "b") == ["queued", "sent", "generating"]
        assert watching.turns("a-open")[2].answer.text == "so far"
        assert watching.turns("a-open")[2].error.code == "INTERRUPTED"
