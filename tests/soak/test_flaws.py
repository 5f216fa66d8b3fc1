"""`make breakages` is slow, so this notices at once when a flaw has lost its place."""

from pathlib import Path

from tests.soak.flaws import FLAWS

ROOT = Path(__file__).parents[2]


def test_every_flaw_has_exactly_one_place():
    def source(file):
        top = ROOT if file.startswith(("cdp_scripts/", "mocks/")) else ROOT / "dual_bridge"
        return (top / file).read_text("utf-8")

    assert [flaw.name for flaw in FLAWS if source(flaw.file).count(flaw.right) != 1] == []


def test_every_flaw_names_a_test_that_exists():
    for check in {flaw.check for flaw in FLAWS if isinstance(flaw.check, str)}:
        file, _, name = check.partition("::")
        source = (ROOT / "tests" / file).read_text("utf-8")
        assert not name or f"def {name}(" in source, check
