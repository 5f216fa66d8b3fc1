import pytest

from dual_bridge.core.limits import MAX_PROMPT_CHARS
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.routing import parse_input, targets_of


@pytest.mark.parametrize(
    ("typed", "targets", "text"),
    [
        ("-1 hello", (1,), "hello"),
        ("-2 hello", (2,), "hello"),
        ("hello", (1, 2), "hello"),
        ("-1\nhello", (1,), "hello"),
        ("-1\r\nhello", (1,), "hello"),
        ("-2   indented \n", (2,), "  indented \n"),
        ("-1 -2 hello", (1,), "-2 hello"),
        ("-10 degrees", (1, 2), "-10 degrees"),
        ("-1.5 is less", (1, 2), "-1.5 is less"),
        ("-3 is odd", (1, 2), "-3 is odd"),
        (" -1 hello", (1, 2), " -1 hello"),
        ("\\-1 is negative", (1, 2), "-1 is negative"),
        ("\\\\-1 keeps one", (1, 2), "\\-1 keeps one"),
        ("\\-10 needs no escape", (1, 2), "\\-10 needs no escape"),
    ],
)
def test_only_the_prefix_and_one_space_are_taken_off(typed, targets, text):
    assert parse_input(typed) == (targets, text)
    assert targets_of(typed) == targets


@pytest.mark.parametrize("typed", ["", " \n", "-1", "-2 ", "-1 \n ", "\u200b"])
def test_empty_text_or_a_prefix_alone_is_an_error(typed):
    with pytest.raises(UsageError, match="EMPTY_PROMPT"):
        parse_input(typed)


def test_the_target_shows_as_soon_as_the_prefix_is_typed():
    assert [targets_of(typed) for typed in ("", "-", "-2", "-20")] == [(1, 2), (1, 2), (2,), (1, 2)]


def test_more_windows_have_more_prefixes():
    assert parse_input("-3 hello", (1, 2, 3)) == ((3,), "hello")


def test_a_prompt_over_the_limit_is_refused():
    assert len(parse_input("-1 " + "x" * MAX_PROMPT_CHARS).text) == MAX_PROMPT_CHARS
    with pytest.raises(UsageError, match="PROMPT_TOO_LONG"):
        parse_input("x" * (MAX_PROMPT_CHARS + 1))
