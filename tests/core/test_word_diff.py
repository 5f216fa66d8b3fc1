from hypothesis import given, settings
from hypothesis import strategies as st

from dual_bridge.core.word_diff import word_diff

TEXTS = st.lists(st.sampled_from(["a", "bb", " ", "\n", "好", ",", "\r"]), max_size=30).map("".join)


def without(kind, changes):
    return "".join(change.text for change in changes if change.kind != kind)


@settings(max_examples=100)
@given(TEXTS, TEXTS)
def test_a_diff_holds_both_texts_whole(old, new):
    changes = word_diff(old, new)
    assert (without("added", changes), without("removed", changes)) == (old, new)


def test_a_rewritten_phrase_is_one_change_and_chinese_goes_by_character():
    changed = [c.text for c in word_diff("a big red 猫咪", "a small blue 猫头") if c.kind != "same"]
    assert changed == ["big red", "small blue", "咪", "头"]


def test_one_word_is_found_in_a_long_text():
    old = "".join(f"line {number} of the text\n" for number in range(5000))
    changes = word_diff(old, old.replace("line 77 of", "line 77 in"))
    assert [change.text for change in changes if change.kind != "same"] == ["of", "in"]
