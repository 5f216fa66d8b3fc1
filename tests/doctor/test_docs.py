import importlib
import pkgutil
import re
from pathlib import Path

from dual_bridge.config.profiles import shipped_profiles
from dual_bridge.core import errors
from dual_bridge.core.notes import tab as notes
from dual_bridge.core.phrase import ErrorWording

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def first_column(text):
    return {
        name for cell in re.findall(r"^\| (`[^|]*)", text, re.M) for name in cell.split("`")[1::2]
    }


def test_troubleshooting_has_a_row_for_every_error_code_and_for_no_other():
    modules = [
        importlib.import_module(f"{errors.__name__}.{module.name}")
        for module in pkgutil.iter_modules(errors.__path__)
    ]
    wordings = [each for module in modules for each in vars(module).values()]
    codes = {each.code for each in wordings if isinstance(each, ErrorWording)}
    assert first_column(page("troubleshooting.md")) == codes | {notes.BAD_SELECTOR.code}


def test_the_worked_example_is_the_configuration_that_is_tested():
    example = (ROOT / "tests/outside/pages/config.toml").read_text("utf-8")
    assert f"```toml\n{example}```" in page("profiles.md")


def test_every_shipped_site_has_its_evidence_told_with_its_dates():
    section = page("sites.md").split("\n## ")[1].partition("\n### ")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \|(.*)", section, re.M))
    for name, profile in shipped_profiles().items():
        dates = [set(re.findall(r"\d{4}-\d\d", each)) for each in (rows[name], profile["evidence"])]
        assert dates[0] == dates[1], name
