"""What must hold for every site and transport."""

import gc
import re
from itertools import count, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.core.limits import MAX_ANSWER_CHARS, MAX_FRAME_BYTES
from dual_bridge.sites.decoder import Alive, Began, Broken, Responded
from dual_bridge.sites.registry import load_time_stream, new_decoder, site_names
from dual_bridge.wire.connect import is_enveloped
from tests.sites import wires
from tests.sites.long_lived import LONG_LIVED
from tests.sites.tab import Tab, decoded, gist, sse
from tests.sites.wires import FORMATS

PIECES = ["Да 🙂", "\n\n```js\n`${x}` $& </script>\n```\n", "\u2028 data: [DONE]\r\n", " 白 "]
ANSWER = "".join(PIECES)
REPLIES = [name for name, (_, request, _) in FORMATS.items() if request]
TEXT_FORMATS = sorted(set(FORMATS) - {"claude-timeline", "gemini-channel"})
every_format = pytest.mark.parametrize("name", FORMATS)
every_reply = pytest.mark.parametrize("name", REPLIES)
few = settings(max_examples=25)


def test_the_registry_finds_each_sites_folder():
    assert set(site_names()) == {site for site, _, _ in FORMATS.values()}
    assert new_decoder("my-own-site") is None
    assert [name for name in site_names() if load_time_stream(name)] == ["claude", "gemini"]


@pytest.mark.parametrize("name", [*REPLIES, "claude-timeline", "gemini-channel"])
@few
@given(cuts=st.lists(st.floats(0, 1), max_size=40), crlf=st.booleans())
def test_the_answer_is_the_same_however_the_bytes_are_cut(name, cuts, crlf):
    site, request, write = FORMATS[name]
    tab, body = Tab(site), write(PIECES)
    if request:
        stream = tab.request(request)
        body = body.replace(b"\n", b"\r\n") if crlf and not is_enveloped(body) else body
    elif site == "gemini":
        stream = tab.request(wires.GEMINI_POLL)
        tab.request(wires.GEMINI_SEND, wires.channel_send("Hi"))
    else:
        stream = tab.request(f"{wires.CLAUDE_RPC}/StreamTimeline")
        tab.request(f"{wires.CLAUDE_RPC}/PerformAction", wires.proto({2: {2: "m", 3: "Hi"}}))
    for start, end in pairwise([0, *sorted(int(cut * len(body)) for cut in cuts), len(body)]):
        tab.more(stream, body[start:end])
    assert tab.ends == [("completed", ANSWER, None)]  # with the connection still open
    assert tab.outcome.confirmed


@every_format
def test_no_prefix_of_a_stream_completes_with_less_than_the_answer(name):
    site, _, write = FORMATS[name]
    body = write(PIECES)
    ends = {*range(0, len(body), 13), *(m.end() for m in re.finditer(b"\n", body)), len(body)}
    outcomes = [decoded(site, body[:end]) for end in ends]
    assert {o.text for o in outcomes if o.state == "completed"} == {ANSWER}
    assert all(o.error and ANSWER.startswith(o.text) for o in outcomes if o.state != "completed")


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize("damage", [b'"', b"\xff"])
def test_a_damaged_frame_that_held_text_never_completes(name, damage):
    site, _, write = FORMATS[name]
    body = write(["one two ", "three ", "four"]).replace(b"two", b"t" + damage + b"o", 1)
    state, _, code = gist(decoded(site, body))
    assert (state, code) == ("incomplete", "STREAM_PARSE_ERROR")


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_a_surrogate_pair_split_across_frames_is_joined(name):
    site, _, write = FORMATS[name]
    assert decoded(site, write(["a\ud83d", "\ude42b\ud83d"])).text == "a🙂b\ufffd"


@every_format
def test_of_several_saved_turns_the_last_is_reported(name):
    site, _, write = FORMATS[name]
    second = write(["second"]).replace(b"turn-x", b"turn-y").replace(b"r_1", b"r_2")
    if name == "claude-timeline":
        second = wires.envelopes(wires.opening("n", "second"), wires.settled("n"))
    elif name == "gemini-channel":
        second = wires.channel(["second"], "r_2")
    second = second.replace(b'"r"', b'"r2"')
    assert gist(decoded(site, write(["first"]) + second)) == ("completed", "second", None)


def test_damage_in_a_later_saved_turn_is_laid_to_that_turn():
    second = wires.qwen(["lost", *["x" * 1000] * 100]).replace(b"lost", b'"')
    assert decoded("qwen", wires.qwen(["first"]) + second).error.code == "STREAM_PARSE_ERROR"


@every_reply
def test_the_same_answer_twice_is_two_turns(name):
    site, request, write = FORMATS[name]
    tab = Tab(site)
    for _ in range(2):
        tab.request(request, reply=write(["OK"]), close=True)
    assert tab.ends == [("completed", "OK", None)] * 2
    assert len({update.key for update in tab.updates}) == 2


@every_reply
def test_a_stream_that_closes_early_is_broken_then_incomplete(name):
    site, request, write = FORMATS[name]
    tab, body = Tab(site), write(["one ", "two"])
    tab.request(request, reply=body[: body.index(b"two")], close=True)
    assert isinstance(tab.updates[-1], Broken)
    assert tab.preview().text == "one "
    assert gist(tab.abandon()) == ("incomplete", "one ", "STREAM_CUT")


@every_reply
def test_a_request_with_no_reply_is_uncertain(name):
    site, request, _ = FORMATS[name]
    tab = Tab(site)
    tab.request(request, status=None, close=True)
    assert [type(update) for update in tab.updates] == [Began, Broken]
    assert tab.abandon().state == "uncertain"


@pytest.mark.parametrize("name", site_names())
@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (401, b"", "LOGIN_REQUIRED"),
        (403, b"<!DOCTYPE html>\n<title>Just a moment...</title>", "HUMAN_CHECK"),
        (200, b"<html><title>Just a moment...</title></html>", "HUMAN_CHECK"),
        (413, b"<html>too big</html>", "PROMPT_TOO_LONG"),
        (429, b"{}", "RATE_LIMITED"),
        (502, b'<html><script src="/cdn-cgi/challenge-platform/x.js">', "SITE_ERROR"),
        (500, b"\xff\x00", "SITE_ERROR"),
    ],
)
def test_a_refusal_is_named_and_is_no_sign_that_the_site_has_the_prompt(name, status, body, code):
    tab = Tab(name)
    tab.request(FORMATS[name][1], reply=body, status=status, close=True)
    assert tab.ends == [("failed", "", code)]
    assert status == 200 or not tab.of(Alive)


def test_a_reply_marked_as_a_challenge_needs_no_body():
    tab = Tab("chatgpt")
    tab.feed(tab.request(wires.CHATGPT, status=None), Responded(403, challenged=True))
    assert tab.ends == [("failed", "", "HUMAN_CHECK")]


@pytest.mark.parametrize("name", site_names())
@pytest.mark.parametrize("body", [sse({"new": "format"}, "[DONE]"), b"plain words", b'{"a": 1}'])
def test_a_format_that_is_not_known_is_a_parse_error(name, body):
    assert decoded(name, body).error.code == "STREAM_PARSE_ERROR"


@pytest.mark.parametrize("name", ["qwen", "chatgpt", "claude", "deepseek", "perplexity", "zai"])
def test_unknown_events_and_keep_alives_are_ignored(name):
    noise = (
        sse({"type": "novelty", "n": 1}, ("novelty", [1])) + b": hi\n\nevent: ping\ndata: 12:00\n\n"
    )
    body = FORMATS[name][2](PIECES).replace(b"\n\n", b"\n\n" + noise)
    assert gist(decoded(name, body)) == ("completed", ANSWER, None)


def test_past_a_limit_the_turn_is_refused_by_name():
    piece = "x" * (MAX_ANSWER_CHARS // 2)
    assert decoded("qwen", wires.qwen([piece, piece, "x"])).error.code == "ANSWER_TOO_LONG"
    assert "16 MiB" in decoded("qwen", b"data: " + b"x" * (MAX_FRAME_BYTES + 1)).error.message
    for depth in (65, 100_000):
        deep = b"data: " + b"[" * depth + b"]" * depth + b"\n\n"
        assert "64 levels" in decoded("chatgpt", deep).error.message


@every_reply
def test_memory_stays_flat_over_many_turns_even_if_streams_never_close(name):
    site, request, write = FORMATS[name]
    tab, body = Tab(site), write(["one ", "two"])

    def size_after(turns):
        for turn in range(turns):
            tab.request(request, reply=body if turn % 2 else body[: body.index(b"two")])
        return _objects_in(tab.decoder)

    assert size_after(100) * 1.1 > size_after(100)


def _objects_in(decoder):
    found, seen = [decoder], set()
    for item in found:
        if id(item) not in seen and not callable(item):
            seen.add(id(item))
            found += [r for r in gc.get_referents(item) if not isinstance(r, str)]
    return len(seen)


@pytest.mark.parametrize("site", LONG_LIVED)
def test_memory_stays_flat_on_a_stream_that_carries_every_turn(site):
    tab, names = Tab(site), (f"t{number}" for number in count())
    turn = LONG_LIVED[site](tab)

    def size_after(turns):
        for number in range(turns):
            turn(next(names), whole=number % 2 == 0)
        return _objects_in(tab.decoder)

    assert size_after(100) * 1.1 > size_after(300)
    assert tab.ends.count(("completed", "one two", None)) == 200
