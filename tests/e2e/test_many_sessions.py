"""Several commands at once, and work that outlives its terminal."""

import contextlib
import json
from urllib.parse import urlsplit

import psutil
import pytest

from dual_bridge.mocks import Gate, Reply
from dual_bridge.store.history import History
from tests.rig.browser import wait_until

pytestmark = pytest.mark.browser


@pytest.fixture
def workers(rig):
    """The detached workers of this test, found by its home."""

    def found():
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                ours = "dual_bridge.cli.worker" in process.cmdline()
                if ours and process.environ().get("DUAL_BRIDGE_HOME") == str(rig.home):
                    yield process

    yield found
    for process in found():
        process.kill()


def detach(rig, *arguments):
    result = rig.run(*arguments, "--detach")
    assert (result.status, result.stderr) == (0, "")
    [id_] = result.stdout.splitlines()
    return id_


def running(rig):
    return [each["id"] for each in rig.run("history", "list", "--json").turns if each["running"]]


def test_beside_a_held_tab_each_ask_gets_its_own_and_can_be_continued(rig):
    site, gate = rig.open("chatgpt").site, Gate()
    site.script(Reply("Held", gate))
    site.answer_with(lambda prompt: f"re: {prompt.text}")
    holder = rig.start("ask", "--to", "chatgpt", "Hold")
    gate.wait_reached()
    asks = [rig.start("ask", "--to", "chatgpt", f"Q{n}") for n in range(3)]
    results = [each.wait() for each in asks]
    assert [(each.status, each.stdout) for each in results] == [
        (0, f"re: Q{n}\n") for n in range(3)
    ]
    assert all("opens one of its own" in each.stderr for each in results), results[0].stderr
    last = rig.run("history", "show", "last", "--json").turns[0]["prompt"]
    assert rig.run("ask", "--conversation", "last", "More").stdout == "re: More\n"
    gate.release()
    assert holder.wait().stdout == "Held\n"
    places = {each.text: each.conversation for each in site.records.prompts}
    assert places["More"] == places[last] and len(set(places.values())) == 4


def test_detached_work_is_waited_for_as_if_it_had_run_here(rig, workers):
    site, gate = rig.open("qwen").site, Gate()
    site.script(Reply("Half", gate, " and half"))
    id_ = detach(rig, "ask", "--to", "1", "Hi")
    gate.wait_reached()
    assert running(rig) == [id_]
    assert "still being answered" in rig.run("ask", "--conversation", id_, "Again").stderr
    waiting = rig.start("wait", "last")
    gate.release()
    result = waiting.wait()
    assert (result.status, result.stdout) == (0, "Half and half\n")
    assert site.url in result.stderr
    assert json.loads(rig.run("wait", id_[:8], "--json").stdout)["text"] == "Half and half"
    assert (running(rig), site.records.texts) == ([], ["Hi"])


def test_leaving_wait_stops_nothing_and_stop_stops_a_detached_recipe(rig, workers):
    qwen, gate = rig.open("qwen").site, Gate()
    chatgpt = rig.open("chatgpt").site
    qwen.script(Reply("A draft", gate))
    id_ = detach(rig, "run", "revise", "--yes", "Write")
    waiting = rig.start("wait", id_)
    waiting.wait_for_stderr("revise: ")
    gate.wait_reached()
    waiting.interrupt()
    assert (waiting.wait().status, running(rig)) == (130, [id_])
    stopped = rig.run("stop", id_)
    assert stopped.status == 0 and "Stopped." in stopped.stderr
    assert (rig.run("wait", id_).status, chatgpt.records.texts) == (130, [])


def test_after_its_worker_died_wait_reads_the_answer_and_sends_nothing(rig, workers):
    site, gate = rig.open("chatgpt").site, Gate()
    site.script("First", Reply("Half", gate, " and the rest."))
    rig.run("ask", "--to", "2", "One")
    id_ = detach(rig, "ask", "--conversation", "last", "Two")
    gate.wait_reached()
    [worker] = workers()
    worker.kill()
    gate.release()
    result = rig.run("wait", id_)
    assert (result.status, result.stdout) == (0, "Half and the rest.\n"), result.stderr
    assert "WORKER_DIED" in result.stderr and site.records.texts == ["One", "Two"]


def test_an_answer_that_outlives_its_worker_is_followed_and_kept_once(rig, workers):
    site, gate = rig.site("qwen"), Gate()
    site.script(Reply("Half", gate, " and the rest."))
    id_ = detach(rig, "ask", "--to", "1", "One")
    gate.wait_reached()
    with History.of(rig.config()) as history:
        wait_until(lambda: history.turns(id_)[0].url, "The conversation got no address.")
        path = urlsplit(history.turns(id_)[0].url).path
    [worker] = workers()
    worker.kill()

    def following():
        before = {tab.target_id for tab in rig.browser.tabs(site)}
        waiting = rig.start("wait", id_)

        def shown():
            new = [tab for tab in rig.browser.tabs(site) if tab.target_id not in before]
            return new and site.records.requests[f"GET {path}"] > loads and new[0].answers

        loads = site.records.requests[f"GET {path}"]
        wait_until(shown, "No tab shows the answer so far.")
        return waiting

    (waiting := following()).interrupt()
    result = waiting.wait()
    assert (result.status, site.records.stops) == (130, []), result.stderr
    waiting = following()
    gate.release()
    result = waiting.wait()
    assert (result.status, result.stdout) == (0, "Half and the rest.\n"), result.stderr
    assert len(rig.run("history", "show", id_, "--json").turns) == 1
    assert site.records.texts == ["One"] and "NOTHING_TO" not in result.stderr
    rig.browser.wait_for_pages(1)
