"""Pages saved from the real sites, in the folder that DUAL_BRIDGE_SAMPLES names."""

import json
import os
from pathlib import Path

import pytest

from dual_bridge.chrome.page import PageState, ask
from dual_bridge.doctor.page import Survey
from dual_bridge.doctor.reading import Readability
from tests.chats.browser.driver import driving
from tests.pages.static import last_turn, script_in, showing

FOLDER = Path(os.environ.get("DUAL_BRIDGE_SAMPLES", "")) / "pages"
INDEX = (
    json.loads((FOLDER / "index.json").read_text("utf-8"))
    if os.environ.get("DUAL_BRIDGE_SAMPLES")
    else []
)

# Stands in for the site's scripts: it enables Send, and shows the last exchange once that is used.
PLAY = """({ composer, send, stop }) => {
  window.used = [];
  const editor = document.querySelector(composer);
  const text = () => editor.value ?? editor.innerText;
  const exchange = stop ? [] : [...document.querySelectorAll("[data-replay]")].map((element) => {
    const gap = new Comment();
    element.replaceWith(gap);
    return [gap, element];
  });
  const submit = () => {
    used.push(`sent ${text().trim()}`);
    if ("value" in editor) editor.value = "";
    else editor.replaceChildren();
    for (const [gap, element] of exchange) gap.replaceWith(element);
  };
  addEventListener("input", () => {
    for (const part of send ? document.querySelectorAll(`${send}, ${send} *`) : []) {
      part.removeAttribute("disabled");
      part.removeAttribute("aria-disabled");
      part.classList.remove(...[...part.classList].filter((name) => name.endsWith("disabled")));
    }
  });
  addEventListener("keydown", (event) => event.key === "Enter" && !send && submit());
  addEventListener("click", (event) => {
    event.preventDefault();
    if (send && event.target.closest(send)) submit();
    else used.push(stop && event.target.closest(stop) ? "stop" : event.target.outerHTML);
  });
}"""


def count(survey, key):
    return next((hit.shown for hit in survey.hits if hit.key == key and hit.shown), 0)


def matches(tab, selectors):
    return len(tab.texts(",".join(selectors))) if selectors else 0


@pytest.mark.parametrize("entry", INDEX, ids=[entry["file"] for entry in INDEX])
async def test_a_saved_page_gives_its_expected_result(rig, entry):
    site, expected = entry["site"], entry["expected"]
    rig.configure({f"sites.{site}.capture": "dom", f"sites.{site}.quiet_s": 0.3})
    with showing(rig, site, (FOLDER / entry["file"]).read_text("utf-8")) as tab:
        async with script_in(rig, site, tab) as script:
            survey, state = (
                await ask(script, Survey, "survey"),
                await ask(script, PageState, "watch"),
            )
            await script.call("stopWatching")
            reading, shown = await last_turn(script)
            doctors = await ask(script, Readability, "readability")
        if doctors.judged:
            assert (doctors.prompt, doctors.answer, doctors.text) == ("profile", "profile", True)
            assert (doctors.done, doctors.partial) == (reading.done, reading.doubtful)
        assert survey.composer == "profile"
        for control in ("send", "stop"):
            assert getattr(survey, control) == ("profile" if expected[control] else "none")
        assert count(survey, "prompt") == expected["prompts"]
        assert count(survey, "answer") == expected["answers"]
        assert (state.logged_out, state.busy) == (expected["logged_out"], expected["busy"])
        assert (state.dialog, state.project, state.temporary) == (None, None, False)
        profile = rig.config().profiles[site]
        if matches(tab, ["input[type=file], uploader"]):
            assert matches(tab, profile.file_input + profile.file_menu) == 1
        if profile.remove_file:
            assert matches(tab, profile.remove_file) == expected["attachment"]
        assert not matches(tab, profile.uploading)
        assert reading.done == expected.get("done", reading.done)

        prompt = " ".join(reading.prompt.split()[:8]) or "Hello"
        tab.evaluate(f"({PLAY})({json.dumps(expected)})")
        async with driving(rig, site, state="generating" if expected["busy"] else "ready") as chat:
            if expected["busy"]:
                await chat.chat.stop()
                assert set(tab.evaluate("used")) == {"stop"}
                return
            outcome = await chat.ask(prompt)
        used = tab.evaluate("used")

    if expected["attachment"]:
        assert (outcome.state, used) == ("failed", [])
        assert "attach" in outcome.error.message
        return
    assert used == [f"sent {prompt}"]
    assert outcome.state == ("completed" if expected.get("complete", True) else "incomplete")
    assert outcome.text == shown
    assert [each for each in expected["must"] if each not in shown] == []
    # "# x" stands for a first-level heading, and is also part of "## x".
    unwanted = ["\n" + each if each.startswith("# ") else each for each in expected["must_not"]]
    assert [each for each in unwanted if each in "\n" + shown] == []
