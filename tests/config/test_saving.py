"""Names that a model chose, on the person's disk."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dual_bridge.config.saving import safe_name, save_new


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../.bashrc", "bashrc"),
        ("C:\\Users\\me\\plan.md", "plan.md"),
        ("-rf $(x);.sh", "rf___x__.sh"),
        ("NUL.txt", "_NUL.txt"),
        ("a\u202egnp.exe", "a_gnp.exe"),
        ("..", "file"),
        ("отчёт-हिन्दी.csv", "отчёт-हिन्दी.csv"),
        ("語" * 200 + ".py", "語" * 40 + ".py"),
    ],
)
def test_a_name_is_made_safe(given, name):
    assert safe_name(given) == name


@given(st.text(st.characters() | st.sampled_from("./\\-")))
def test_any_name_is_one_visible_file(given):
    name = safe_name(given)
    assert (Path(name).name, name[0] in ".-", len(name.encode()) < 200) == (name, False, True)


def test_nothing_is_overwritten_or_written_through_a_link(tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    (tmp_path / "a-2.txt").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "a-3.txt").mkdir()
    names = [save_new(tmp_path, "a.txt", data).name for data in (b"ours", b"more", b"ours")]
    assert names == ["a-4.txt", "a-5.txt", "a-4.txt"]
    assert ((tmp_path / "a.txt").read_text(), (tmp_path / "elsewhere").exists()) == ("mine", False)
