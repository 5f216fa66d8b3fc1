import re
import tomllib

import pytest

from dual_bridge.config.load import config_of
from dual_bridge.config.paths import Paths
from dual_bridge.config.windows import check_windows
from tests.docs.reference import DOCS, GENERATED, PAGES, regenerated


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_matches_the_code(page):
    text = (DOCS / page).read_text("utf-8")
    assert GENERATED.search(text)
    assert text == regenerated(text), "run: python -m tests.docs.reference"


def test_the_example_settings_are_valid():
    text = (DOCS / "configuration.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    assert examples
    for example in examples:
        check_windows(config_of(tomllib.loads(example), Paths.find()), "windows")
