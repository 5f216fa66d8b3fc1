import pytest

from dual_bridge.core.ranking import read_ranking, tally


@pytest.mark.parametrize(
    "closing",
    [
        "RANKING: C, A, B",
        "**Ranking:** C > A > B.",
        "**FINAL RANKING**: Answer C, Answer A, Answer B\n\nI hope that helps. A pleasure!",
        "### RANKING：C、A、B",
        "RANKING: ответ C, ответ A, ответ B\r\n",
        "RANKING:\n\n1. Answer C (A close call)\n2. Answer A\n3. Answer B",
        "RANKING: C, D, A, B",  # with its own, or a withdrawn one
        "> RANKING: A, B, C\n\nThat line in B is no verdict of mine.\n\nRANKING: C, A, B",
    ],
)
def test_a_ranking_is_read_as_models_write_it(closing):
    assert read_ranking(f"A is weak, B is wrong.\n\n{closing}", "ABC") == ["C", "A", "B"]


@pytest.mark.parametrize(
    "review",
    ["", "C, A, B", "RANKING:", "RANKING: C, A", "RANKING: C, A, B, A", "RANKING: C = A, B"],
)
def test_a_ranking_is_never_guessed(review):
    assert read_ranking(review, "ABC") is None


def test_an_answer_gains_nothing_from_a_missing_ranking():
    """B's author gave no ranking, so B is in three of them and the others in two."""
    standings = tally("ABCDE", [["B", "C", "D"], ["B", "A", "D"], ["B", "A", "C"]])
    assert [(each.letter, each.mean) for each in standings] == [
        ("B", 1),
        ("A", 2),
        ("C", 2.5),
        ("D", 3),
        ("E", None),
    ]
