import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.store.history import History
from tests.store.turns import turn

TEXT = (
    'Привет, ЁЖИК. 你好世界 Straße "quoted" a* NEAR(x y) col:on 100% a_b \\ nul\0after '
    "и\u0306од 😀 the quick brown fox jumps"
)


@pytest.fixture(scope="module", params=["completed", "generating"])
def filled(request, tmp_path_factory):
    with History(tmp_path_factory.mktemp("search") / "transcripts.db") as history:
        history.save(turn("unrelated", "axb 1000"), turn("ask", TEXT, state=request.param))
        yield history


@pytest.mark.parametrize(
    ("query", "match"),
    [
        ("РИВЕ", "риве"),
        ("ёж", "ЁЖ"),
        ("世界", "世界"),
        ("界", "界"),
        ("好世界", "好世界"),
        ("STRASSE", "Straße"),
        ('"quoted"', '"quoted"'),
        ('d" a*', 'd" a*'),
        ("near(x y)", "NEAR(x y)"),
        ("col:on", "col:on"),
        ("0%", "0%"),
        ("a_b", "a_b"),
        ("\\", "\\"),
        ("after", "after"),
        ("ЙОД", "йод"),
        ("😀", "😀"),
        ("the QUICK brown fox jumps", "the quick brown fox jumps"),
    ],
)
def test_any_substring_is_found_as_plain_text(filled, query, match):
    assert [(hit.part, hit.match) for hit in filled.search(query)] == [("text", match)]


@pytest.mark.parametrize(
    "query", ["", "  ", "quick OR slow", "qui*", "ask\nПока", "the quick brown mpz", "\ud800"]
)
def test_what_is_not_there_is_not_found(filled, query):
    assert filled.search(query) == []


def test_hits_come_newest_first_from_every_part(history):
    old, live = turn("cat", "", reasoning="a cat"), turn("x", "cats", state="generating")
    new = turn("x", "." * 99 + "CAT" + "!" * 99)
    history.save(old, live, new)
    hits = history.search("cat")
    assert [(hit.turn_id, hit.part) for hit in hits] == [
        (new.id, "text"),
        (live.id, "text"),
        (old.id, "prompt"),
        (old.id, "reasoning"),
    ]
    assert (hits[0].before, hits[0].after) == ("…" + "." * 60, "!" * 60 + "…")
    assert history.search("cat", limit=2) == hits[:2]


def test_all_the_words_are_found_in_any_order_after_the_exact_phrase(history):
    exact, apart = turn("a night train", ""), turn("By TRAIN?", "Yes, a train at night. 夜车")
    history.save(exact, apart, turn("night", "owl"), turn("train", "", state="sent"))
    hits = history.search("night train")
    assert [(hit.turn_id, hit.part) for hit in hits] == [(exact.id, "prompt"), (apart.id, "text")]
    assert history.search("night train", limit=1) == hits[:1]
    for query in ("yes by", "by at", "夜车 train", "夜车 at"):
        assert [hit.turn_id for hit in history.search(query)] == [apart.id]


def test_an_answer_read_again_is_found_by_its_new_text_only(history):
    history.save(cut := turn(text="first version", state="incomplete"))
    history.save(turn(text="second version", id=cut.id))
    assert [len(history.search(word)) for word in ("first", "second", "version")] == [0, 1, 1]


def test_every_slice_of_a_stored_text_is_found(history):
    @settings(max_examples=60)
    @given(st.text("aAßЖж好\"'*^-:( \n\0😀", min_size=1, max_size=40), st.data())
    def holds(text, data):
        query = text[data.draw(st.integers(0, len(text))) : data.draw(st.integers(0, len(text)))]
        history.save(turn("", text, id="only"))
        assert len(history.search(query)) == bool(query.replace("\0", "").strip())

    holds()
