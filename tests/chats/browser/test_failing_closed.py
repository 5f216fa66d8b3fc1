"""A stream that is not what it should be never gives a confirmed answer that is wrong."""

import json
import signal
import time

import pytest

from dual_bridge.chats.chat import Amended
from dual_bridge.chrome.connection import Connection
from dual_bridge.mocks import End, Fail, Gate, HandOff, Pause, Reply
from dual_bridge.sites.qwen.decoder import QwenDecoder
from tests.chats.browser.driver import driving, ending, note_codes

WARNING = "Do NOT delete it."


def break_the_decoder(monkeypatch, armed):
    feed = QwenDecoder.feed

    def failing(self, stream, item):
        if armed and b"NOT" in getattr(item, "chunk", b""):
            raise KeyError("a bug")
        return feed(self, stream, item)

    monkeypatch.setattr(QwenDecoder, "feed", failing)


def damaging(damage):
    def install(monkeypatch, armed):
        dispatch = Connection._dispatch

        def damaged(self, text):
            if armed and '"Network.dataReceived"' in text and '"data"' in text:
                armed.clear()
                text = damage(json.loads(text))
            dispatch(self, text)

        monkeypatch.setattr(Connection, "_dispatch", damaged)

    return install


def with_data(data):
    return lambda message: json.dumps({**message, "params": {**message["params"], "data": data}})


async def warned_with_a_hole(chat, tab, armed):
    before, after = Gate(), Gate()
    tab.site.script(Reply("Do ", before, "NOT ", after, "delete it."))
    sending = chat.begin("Hi")
    await chat.preview("Do")
    armed.append(True)
    before.release()
    await chat.preview("Do NOT")
    after.release()
    return await sending.outcome()


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        (break_the_decoder, "KeyError"),
        (damaging(with_data("A")), "binascii.Error"),
        (damaging(lambda message: "{"), "JSONDecodeError"),
        (damaging(with_data("")), "(lost)"),
    ],
    ids=["decoder", "tap", "message", "no-bytes"],
)
async def test_a_lost_frame_sends_the_turn_to_the_page(rig, monkeypatch, caplog, fault, logged):
    tab, armed = rig.open("qwen"), []
    fault(monkeypatch, armed)
    async with driving(rig, "qwen") as chat:
        outcome = await warned_with_a_hole(chat, tab, armed)
        assert (await chat.ask("Next")).capture == "network"
    assert (*ending(outcome), outcome.capture) == ("completed", WARNING, None, "dom")
    assert logged in caplog.text


async def test_a_lost_frame_that_the_page_cannot_replace_is_incomplete(rig, monkeypatch):
    rig.configure({"timeouts.resume_s": 0.3, "sites.qwen.quiet_s": 0.5})
    tab, armed = rig.open("qwen", done_marker=False), []
    break_the_decoder(monkeypatch, armed)
    async with driving(rig, "qwen") as chat:
        outcome = await warned_with_a_hole(chat, tab, armed)
    assert (*ending(outcome), outcome.confirmed) == ("incomplete", WARNING, "UNCONFIRMED", False)


@pytest.mark.parametrize("name", ["qwen", "chatgpt"])
async def test_a_missing_end_marker_is_made_up_for_by_the_page_and_reported_once(rig, name):
    rig.configure({"timeouts.resume_s": 0.3})
    tab = rig.open(name)
    tab.site.script(*(Reply(f"Answer **{n}**", End(marker=False)) for n in range(3)))
    async with driving(rig, name) as chat:
        outcomes = [await chat.ask("Go") for _ in range(3)]
    assert [(*ending(each), each.capture) for each in outcomes] == [
        ("completed", f"Answer **{n}**", None, "dom") for n in range(3)
    ]
    page = "READ_FROM_PAGE"
    assert [note_codes(each) for each in outcomes] == [[page], [page, "SITE_CHANGED"], [page]]
    assert "end marker" in outcomes[0].notes[0].message
    assert f"doctor --sites {name} --send --report" in outcomes[1].notes[1].message


def test_one_shot_commands_are_told_too_that_the_site_keeps_needing_the_page(rig):
    rig.configure({"timeouts.resume_s": 0.3})
    cut = Reply("No marker", End(marker=False))
    rig.open("qwen").site.script(cut, "Whole", cut, cut)
    runs = [rig.run("ask", "--sites", "qwen", "Go") for _ in range(4)]
    assert ["probably changed" in run.stderr for run in runs] == [False, False, False, True]


async def test_a_socket_that_falls_silent_ends_only_once_the_page_is_done(rig):
    rig.configure({"timeouts.resume_s": 0.3})
    reply = Reply(HandOff(), "Half", Pause(1.5), " and all.", End(marker=False))
    rig.open("chatgpt").site.script(reply)
    async with driving(rig, "chatgpt") as chat:
        outcome = await chat.ask("Go")
    assert (*ending(outcome), outcome.capture) == ("completed", "Half and all.", None, "dom")


async def test_with_no_marker_in_the_stream_or_on_the_page_the_answer_is_cut(rig):
    rig.configure({"timeouts.resume_s": 0.3})
    rig.open("qwen", done_marker=False).site.script(Reply("Maybe all", End(marker=False)))
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Go")
    assert (*ending(outcome), outcome.capture) == (
        "incomplete",
        "Maybe all",
        "STREAM_CUT",
        "network",
    )


@pytest.mark.parametrize("name", ["qwen", "chatgpt"])
async def test_an_answer_withdrawn_after_its_end_marker_is_amended(rig, name):
    gate = Gate()
    tab = rig.open(name, abort_after_end=False)
    tab.site.script(Reply("Forbidden", End(), gate, Fail("blocked")))
    async with driving(rig, name) as chat:
        sending = chat.begin("Hi")
        assert ending(await sending.outcome()) == ("completed", "Forbidden", None)
        gate.release()
        amended = await chat.next(Amended)
    assert amended.turn_id == sending.turn.id
    assert ending(amended.outcome) == ("failed", "", "CONTENT_BLOCKED")


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")
def test_an_answer_that_ended_while_the_bridge_slept_is_whole(rig):
    rig.configure({"timeouts.generation_s": 2})
    tab, gate = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", gate, " and all." * 200, chunk=4))
    bridge = rig.start("ask", "--to", "1", "--json", "Hi")
    gate.wait_reached()
    tab.wait_for("document.body.textContent.includes('Half')")
    bridge.process.send_signal(signal.SIGSTOP)
    gate.release()
    time.sleep(2.2)  # the sleep itself is what is tested
    tab.wait_idle()
    bridge.process.send_signal(signal.SIGCONT)
    (turn,) = bridge.wait().turns
    assert (turn["state"], turn["text"]) == ("completed", "Half" + " and all." * 200)
