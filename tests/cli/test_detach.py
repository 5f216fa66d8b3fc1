"""The first moments of a worker, whose browser never answers."""

import pickle
import socket
import subprocess
import time

import pytest

from dual_bridge.chats.conversation_lock import is_held_elsewhere
from dual_bridge.store.history import History


@pytest.fixture
def detach(cli):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        yield lambda: cli("ask", "--detach", "--cdp", mute.getsockname()[1], "Hi")


@pytest.fixture(autouse=True)
def workers(monkeypatch):
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    yield started
    for worker in started:
        worker.kill()
        worker.wait()


def test_a_stop_right_behind_the_detach_is_heeded_and_said(cli, detach, home):
    id_ = detach().out.strip()
    with History(home / "transcripts.db") as history:
        history.jobs.ask_to_stop(id_)
    assert cli("wait", id_) == (130, "", "Stopped.\n")


def test_ctrl_c_before_the_id_is_printed_leaves_no_worker(detach, workers, monkeypatch):
    def interrupted_as_the_worker_reports(pipe):
        pipe.peek()
        raise KeyboardInterrupt

    monkeypatch.setattr(pickle, "load", interrupted_as_the_worker_reports)
    assert detach()[:2] == (130, "")
    assert workers[0].wait(20) != 0


@pytest.mark.parametrize("status", [0, None], ids=["ended", "died"])
def test_turns_added_after_a_job_are_not_its_result(cli, home, status):
    cli("ask", "--to", "ollama", "Before")
    with History(home / "transcripts.db") as worker:
        worker.jobs.start(id_ := worker.conversation("last").id, "chat", "", "", "answer")
        own = worker.turns(id_)[0].model_copy(update={"id": "own", "created_at": time.time()})
        worker.save(own)
        worker.jobs.report(id_, [], status)
    assert cli("ask", "--conversation", id_, "After").out == "ollama answer 2\n"
    assert [turn["text"] for turn in cli("wait", id_, "--json").turns] == ["ollama answer 1"]


def test_the_conversation_is_held_from_when_its_id_is_printed(detach):
    assert is_held_elsewhere(detach().out.strip())
