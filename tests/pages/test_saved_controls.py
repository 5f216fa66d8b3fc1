"""The profiles' steps for the options, on saved pages. Those have the buttons, but no menus."""

import pytest

from dual_bridge.chrome.options import PROFILE_KEYS, controls_of
from tests.pages.static import script_in, showing
from tests.pages.test_saved_pages import FOLDER, INDEX

pytestmark = pytest.mark.skipif(not INDEX, reason="DUAL_BRIDGE_SAMPLES is not set")


def saved(rig, file):
    return showing(rig, file.split("/")[0], (FOLDER / file).read_text("utf-8"))


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("chatgpt/attachment-2026-04.html", ["model", "search"]),
        ("qwen/table-maths-code-2026-05.html", ["model", "effort", "search"]),
        ("claude/table-maths-code-2026-05.html", ["model", "effort"]),
        ("gemini/tables-2026-07.html", ["model"]),
        ("grok/conversation-2026-03.html", ["model"]),
    ],
)
def test_each_first_step_finds_one_button(rig, file, options):
    with saved(rig, file) as tab:
        profile = rig.config().profiles[file.split("/")[0]]
        found = [
            option
            for option in PROFILE_KEYS
            for control in controls_of(profile, option)
            if control.open
            for _ in tab.texts(control.open[0])
        ]
    assert found == options


@pytest.mark.parametrize(
    ("file", "on"),
    [
        ("deepseek/search-reasoning-2026-04.html", False),
        ("deepseek/table-maths-code-2026-05.html", True),
    ],
)
async def test_deepseeks_switches_are_told_apart_and_read(rig, file, on):
    with saved(rig, file) as tab:
        profile = rig.config().profiles["deepseek"]
        async with script_in(rig, "deepseek", tab) as script:
            for control, name in zip(
                profile.effort_menu + profile.search_switch, ("DeepThink", "Search"), strict=True
            ):
                reading = await script.call("readControl", [control.model_dump(mode="json")], False)
                assert reading["items"] == [{"name": name, "selected": on, "locked": False}]
