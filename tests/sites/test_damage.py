"""However a stream is damaged, it gives the whole answer or a named error: never a hole."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.sites.decoder import Closed, Data, Ended, FrameIn
from dual_bridge.wire.connect import is_enveloped
from dual_bridge.wire.webchannel import is_webchannel
from tests.sites import wires
from tests.sites.tab import Tab, decoded, ndjson
from tests.sites.wires import FORMATS

PIECES = ["Do ", "NOT ", "delete it."]
ANSWER = "".join(PIECES)
_WORDS = re.compile("|".join(map(re.escape, PIECES)).encode())
LINE_FORMATS = [
    name
    for name, (_, _, write) in FORMATS.items()
    if not (is_enveloped(write(PIECES)) or is_webchannel(write(PIECES)))
]


def is_sound(outcome):
    outcome.model_dump_json()  # fails on a lone surrogate
    if outcome.state == "completed":
        return outcome.text == ANSWER
    return not (outcome.confirmed and outcome.text) and bool(outcome.error.message)


def frame_of(body, word):
    """Where the frame that brings the word lies, with its `event:` line."""
    found = re.search(rb"(?:event: [^\n]*\n)?[^\n]*" + word + rb"[^\n]*", body)
    return range(*found.span())


def outside_words(body, positions):
    words = {at for word in _WORDS.finditer(body) for at in range(*word.span())}
    return [at for at in positions if at not in words]


@pytest.mark.parametrize("name", [*LINE_FORMATS, "claude-timeline", "kimi"])
def test_one_wrong_byte_around_a_piece_of_text_leaves_no_hole(name):
    site, _, write = FORMATS[name]
    body = write(PIECES)
    middle = body.index(b"NOT ")
    around = frame_of(body, b"NOT ") if name in LINE_FORMATS else range(middle - 15, middle)
    for at in outside_words(body, around):
        for wrong in (b"X", b"", b'"'):
            damaged = body[:at] + wrong + body[at + 1 :]
            assert is_sound(decoded(site, damaged)), damaged[around.start : around.stop]


def test_one_wrong_character_in_geminis_long_poll_leaves_no_hole():
    body = wires.channel(PIECES)
    for at in range(len(body)):
        for wrong in (b"!", b"", b'"'):
            assert is_sound(decoded("gemini", body[:at] + wrong + body[at + 1 :]))


def swapped(value, odd):
    """Copies of a value, each with one of its inner parts replaced by a value of another type."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for new in [odd] * (type(odd) is not type(value[key])) + [*swapped(value[key], odd)]:
                changed = value.copy()
                changed[key] = new
                yield changed


@pytest.mark.parametrize("name", LINE_FORMATS)
def test_a_field_of_the_wrong_type_leaves_no_hole(name):
    site, _, write = FORMATS[name]
    lines = write(PIECES).splitlines(keepends=True)
    for index, line in enumerate(lines):
        if not (found := re.fullmatch(rb"(data: |15:)?(\{.*|\[[\[{].*)\n", line)):
            continue
        for odd in ([{}], {"a": []}, 1e999, "\ud800"):
            for value in swapped(json.loads(found[2]), odd):
                changed = (found[1] or b"") + ndjson(value)
                outcome = decoded(site, b"".join([*lines[:index], changed, *lines[index + 1 :]]))
                assert is_sound(outcome), changed


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25)
@given(st.data())
def test_any_bytes_give_a_named_error_or_every_piece_that_they_spared(name, data):
    site, request, write = FORMATS[name]
    body = bytearray(write(PIECES))
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(body)))
        body[start : start + data.draw(st.sampled_from([0, 1, 9, 9999]))] = data.draw(st.binary())
    tab = Tab(site)
    stream = tab.request(request or FORMATS[site][1], bytes(body))
    for item in (FrameIn(body.decode("latin-1")), Data(bytes(body)), Closed()):
        tab.feed(stream, item)
    original = write(PIECES)
    spared = [p for p in PIECES if body.count(p.encode()) == original.count(p.encode())]
    for outcome in (decoded(site, bytes(body)), *(end.outcome for end in tab.of(Ended))):
        holds_the_spared = re.search(".*".join(map(re.escape, spared)), outcome.text, re.S)
        assert is_sound(outcome) or (outcome.state == "completed" and holds_the_spared)
