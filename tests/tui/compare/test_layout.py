import pytest
from hypothesis import given
from hypothesis import strategies as st

from dual_bridge.tui.compare.layout import NARROWEST, rows_of


@pytest.mark.parametrize(
    ("count", "width", "height", "rows"),
    [
        (2, 80, 19, [2]),
        (3, 80, 19, [3]),
        (4, 80, 19, [2, 2]),
        (8, 80, 19, [3, 3, 2]),
        (8, 80, 55, [2, 2, 2, 2]),
        (8, 200, 45, [4, 4]),
        (8, 320, 45, [8]),
        (2, 40, 19, [1, 1]),
    ],
)
def test_cells_stand_side_by_side_while_they_stay_readable(count, width, height, rows):
    assert rows_of(count, width, height) == rows


@given(st.integers(1, 9), st.integers(0, 400), st.integers(0, 100))
def test_every_cell_has_a_place_within_the_width(count, width, height):
    rows = rows_of(count, width, height)
    assert sum(rows) == count and min(rows) > 0
    assert max(rows) == 1 or width // max(rows) >= NARROWEST
