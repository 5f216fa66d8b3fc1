"""What a site sends after its end marker."""

import pytest

from dual_bridge.sites.decoder import Amended, Ended
from tests.sites import wires
from tests.sites.tab import Tab, decoded, gist, ndjson, sse
from tests.sites.wires import FORMATS

BLOCKED = ("failed", "", "CONTENT_BLOCKED")
ANSWERED = ("completed", "A", None)
MODERATION = {"type": "moderation", "moderation_response": {"blocked": True}}
WITHDRAWALS = [
    ("chatgpt", sse(MODERATION)),
    ("chatgpt-legacy", sse({"message": None, "error": "No", "error_code": "content_policy"})),
    ("qwen", sse({"error": {"code": "data_inspection_failed"}, "response_id": "r"})),
    ("deepseek", sse(wires.status("CONTENT_FILTER"))),
    ("deepseek", sse(("hint", {"type": "error", "finish_reason": "content_filter"}))),
    ("claude", sse({"type": "message_delta", "delta": {"stop_reason": "refusal"}})),
    ("claude", sse({"type": "error", "error": {"type": "content_filter"}})),
    ("grok", ndjson({"error": {"message": "Blocked by moderation"}})),
]


@pytest.mark.parametrize(("name", "withdrawal"), WITHDRAWALS)
def test_a_withdrawal_after_the_marker_amends_the_turn(name, withdrawal):
    site, request, write = FORMATS[name]
    tab = Tab(site)
    stream = tab.request(request, reply=write(["A"]))
    assert tab.ends == [ANSWERED]
    tab.more(stream, withdrawal)
    tab.more(stream, withdrawal, close=True)
    assert (tab.ends, tab.amendments) == ([ANSWERED], [BLOCKED])
    assert tab.of(Amended)[0].key == tab.of(Ended)[0].key
    assert gist(decoded(site, write(["A"]) + b"\n" * 70_000 + withdrawal)) == BLOCKED


@pytest.mark.parametrize(("name", "withdrawal"), WITHDRAWALS)
def test_a_withdrawal_that_comes_with_the_marker_is_the_ending(name, withdrawal):
    site, request, write = FORMATS[name]
    tab = Tab(site)
    tab.request(request, reply=write(["A"]) + withdrawal)
    assert (tab.ends, tab.amendments) == ([BLOCKED], [])


def test_a_withdrawal_on_a_socket_amends_the_turn():
    error = {"stream_error": {"kind": "moderation"}}
    late = wires.grok_event("response.grok.output", response_id="r", output=error)
    logs = {
        "grok": [*wires.grok_frames(["A"]), late],
        "chatgpt": wires.topic_frames([*wires.chatgpt_events(["A"]), MODERATION]),
    }
    for site, frames in logs.items():
        tab = Tab(site)
        tab.receive(*frames)
        assert (tab.ends, tab.amendments) == ([ANSWERED], [BLOCKED])
        assert gist(decoded(site, ndjson(*frames))) == BLOCKED


def test_a_refusal_on_claudes_timeline_amends_the_turn():
    body = wires.timeline(["A"]) + wires.envelopes(wires.settled(reason=4))
    assert gist(decoded("claude", body)) == BLOCKED


def test_text_after_the_marker_unconfirms_the_turn_until_it_ends_again():
    tab = Tab("qwen")
    stream = tab.request(wires.QWEN, reply=wires.qwen(["A"]))
    for frame in (wires.typing("B"), wires.typing("C"), wires.last()):
        tab.more(stream, sse(frame))
    assert tab.amendments == [("incomplete", "AB", "STREAM_CUT"), ("completed", "ABC", None)]


def test_a_rewritten_snapshot_amends_the_turn():
    tab = Tab("gemini")
    stream = tab.request(wires.GEMINI, reply=wires.gemini(["A"]))
    tab.more(stream, ndjson(wires.candidate("I cannot help with that.", 2)))
    assert tab.amendments == [("completed", "I cannot help with that.", None)]


@pytest.mark.parametrize("name", [name for name in FORMATS if FORMATS[name][1]])
def test_what_else_trails_the_marker_amends_nothing(name):
    site, request, write = FORMATS[name]
    tab = Tab(site)
    stream = tab.request(request, reply=write(["A"]))
    tab.more(stream, sse({"type": "title", "title": "T"}, {"p": "response/tokens", "v": 3}))
    tab.more(stream, sse({"error": "late"}) + b"data: {cut", close=True)
    assert (tab.ends, tab.amendments) == ([ANSWERED], [])
