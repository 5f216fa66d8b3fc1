import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dual_bridge.core.limits import MAX_FRAME_BYTES
from dual_bridge.wire.connect import Envelopes, gunzip
from dual_bridge.wire.patch import Document, steps
from dual_bridge.wire.protobuf import Fields
from dual_bridge.wire.records import Record, Records
from dual_bridge.wire.unreadable import Unreadable

SCRAPS = [
    b"data: ",
    b"event: x",
    b"\n",
    b"\r",
    b"\r\n",
    b'{"a":',
    b"1}",
    b"[]",
    b":",
    b"\xef\xbb\xbf",
]


def read(chunks):
    records, found = Records(), []
    try:
        for chunk in chunks:
            for record in records.feed(chunk):
                found.append(record)
        found += records.close()
    except Unreadable as error:
        found.append(error.problem.code)
    return found


@given(st.lists(st.sampled_from(SCRAPS) | st.binary(max_size=3), max_size=30))
def test_any_bytes_give_the_same_records_or_error_whole_and_one_by_one(scraps):
    body = b"".join(scraps)
    assert read([body]) == read(body[index : index + 1] for index in range(len(body)))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_an_event_may_span_lines_and_the_last_may_lack_its_end(newline):
    body = b'\xef\xbb\xbf: hi\nid: 1\nevent: e\ndata: {"a":\ndata: 1}  \n\ndata:[2]'
    assert read([body.replace(b"\n", newline)]) == [Record({"a": 1}, "e"), Record([2])]


@given(st.binary(max_size=60))
def test_binary_readers_raise_nothing_but_unreadable(data):
    for reader in (
        gunzip,
        lambda d: list(Envelopes().feed(d)),
        lambda d: Fields(d).message(1).text(2),
    ):
        with suppress(Unreadable):
            assert reader(data) is not None


def test_a_small_frame_cannot_inflate_without_limit():
    with pytest.raises(Unreadable, match="MiB"):
        gunzip(gzip.compress(bytes(MAX_FRAME_BYTES + 1), compresslevel=1))


@pytest.mark.parametrize(
    ("operation", "path", "value", "expected"),
    [
        ("add", "/a~1b/0", 0, [0, 1, 2]),
        ("replace", "/a~1b/-1", 0, [1, 0]),
        ("remove", "/a~1b/0", None, [2]),
        ("append", "/a~1b", [3], [1, 2, 3]),
        ("append", "/a~1b/2", 3, [1, 2, 3]),
        ("append", "", {"a/b": "merged"}, "merged"),
        ("truncate", "/a~1b", 1, [1]),
    ],
)
def test_each_edit_of_a_document(operation, path, value, expected):
    document = Document()
    document.apply("add", [], {"a/b": [1, 2], "other": 1})
    document.apply(operation, steps(path), value)
    assert document.value == {"a/b": expected, "other": 1}


def test_numbered_lines_are_records_only_in_a_body_that_begins_with_one():
    lines = [Record({"a": 1}, "15"), Record(None, "8")]
    assert list(Records().feed(b'15:{"a":1}\r\n\n8:null\n')) == lines
    with pytest.raises(Unreadable):
        list(Records().feed(b'data: 1\n\n15:{"a":1}\n'))


def test_connect_envelopes_of_json_are_records():
    packed = gzip.compress(b"[2]")
    body = b"\0\0\0\0\x03[1]\x01" + len(packed).to_bytes(4) + packed + b"\x02\0\0\0\x02{}"
    records = Records()
    found = [record for byte in body for record in records.feed(bytes([byte]))]
    assert found == [Record([1]), Record([2]), Record({}, "trailer")]
