"""A person's own steps for an option, in config.toml."""

import pytest

from dual_bridge.config.load import load_config
from dual_bridge.config.paths import Paths
from dual_bridge.core.phrase import UsageError

HEADING = "[[sites.qwen.effort_menu]]\n"


def loaded(folder, text):
    (folder / "config.toml").write_text(text, "utf-8")
    return load_config(Paths.under(folder)).profiles["qwen"]


def test_own_steps_replace_the_shipped_ones(tmp_path):
    (control,) = loaded(tmp_path, HEADING + 'open = ".menu"\nitem = "li"').effort_menu
    assert (control.open, control.item) == ((".menu",), "li")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADING + 'item = "li"\nlabel = "("', "effort_menu.label .* a regular expression"),
        (HEADING + 'item = "li"\nopn = ".menu"', "effort_menu.opn.*effort_menu.open"),
        (HEADING + 'open = ".menu"', "effort_menu.item"),
        (HEADING + 'item = "li"\nlevels = ["on"]', "two `levels`"),
        ('[sites.qwen.effort_menu]\nitem = "li"', "double brackets"),
    ],
)
def test_a_wrong_step_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        loaded(tmp_path, text)
