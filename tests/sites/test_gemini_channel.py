"""Gemini's newer transport: posted prompts, and one long poll for all the answers."""

import pytest

from dual_bridge.sites.decoder import Began, Broken
from tests.sites import wires
from tests.sites.tab import Tab, decoded, gist, note_codes
from tests.sites.wires import GEMINI_POLL, GEMINI_SEND, channel_send, channel_update, long_poll


def asked():
    tab = Tab("gemini")
    poll = tab.request(GEMINI_POLL)
    tab.request(GEMINI_SEND, channel_send("Привет & 1+1?", ofs=1), close=True)
    return tab, poll


def test_only_a_new_prompt_begins_a_turn():
    tab, _ = asked()
    for body in (b"count=0", b"req0___data__=CgA%3D", b"req0___data__=%21", b"\xff"):
        tab.request(GEMINI_SEND, body, close=True)
    tab.request(GEMINI_SEND, channel_send("Привет & 1+1?", ofs=1), close=True)
    assert tab.updates == [Began("1", "Привет & 1+1?")]


def test_the_answer_holds_neither_location_nor_token_and_what_trails_it_opens_no_turn():
    tab, poll = asked()
    tab.more(poll, wires.channel(["A", "B"]) + long_poll(channel_update("AB", 2, last=False)))
    assert (len(tab.of(Began)), tab.ends) == (1, [("completed", "AB", None)])
    assert (tab.outcome.model, tab.amendments) == ("Flash", [])
    assert "secret" not in repr((tab.updates, vars(tab.decoder.ledger.ended[0]))).lower()


@pytest.mark.parametrize(("state", "last"), [(2, False), (1, True)])
def test_the_end_needs_both_its_signs(state, last):
    body = long_poll(channel_update("A", state, last=last))
    assert gist(decoded("gemini", body)) == ("incomplete", "A", "STREAM_CUT")


def test_an_answer_goes_on_in_the_next_long_poll():
    tab, poll = asked()
    tab.more(poll, long_poll(channel_update("A")), close=True)
    assert isinstance(tab.updates[-1], Broken)
    tab.request(GEMINI_POLL, reply=long_poll(channel_update("AB", 2)))
    assert tab.ends == [("completed", "AB", None)]


def test_the_tail_of_a_stopped_answer_is_not_the_next_answer():
    tab, poll = asked()
    tab.abandon()
    tab.request(GEMINI_SEND, channel_send("Next", ofs=2), close=True)
    tab.more(poll, long_poll(channel_update("Stale"), channel_update("Fresh", 2, "r_2")))
    assert (len(tab.of(Began)), tab.ends) == (2, [("completed", "Fresh", None)])


def test_a_long_poll_older_than_the_bridge_is_reported_as_unheard():
    tab = Tab("gemini")
    tab.request(GEMINI_SEND, channel_send("Hi"), close=True)
    assert tab.updates[-1] == Broken("1", unheard=True)


def test_a_rewrite_after_the_end_amends_the_turn():
    tab, poll = asked()
    tab.more(poll, long_poll(channel_update("A", 2), channel_update("I cannot help.", 2)))
    assert tab.amendments == [("completed", "I cannot help.", None)]


@pytest.mark.parametrize(
    ("status", "code"),
    [([16, "No credential"], "LOGIN_REQUIRED"), ({"error": {"code": 400}}, "SITE_ERROR")],
)
def test_the_channels_own_error_is_named(status, code):
    body = long_poll(["noop"], {"__sm__": {"status": [[status]]}})
    assert gist(decoded("gemini", body)) == ("failed", "", code)


def test_a_file_is_named_and_extras_of_another_shape_lose_no_answer():
    tag = "[file-tag: code-generated-file-0]"
    for extras, text in [({59: {1: {1: tag, 3: {3: "a.csv"}}}}, "See a.csv"), ({59: 7}, "See ")]:
        outcome = decoded("gemini", long_poll(channel_update(f"See {tag}", 2, extras={13: extras})))
        assert (gist(outcome), note_codes(outcome)) == (("completed", text, None), ["DOCUMENT"])
