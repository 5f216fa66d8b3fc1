import tomllib

import pytest

from dual_bridge.mocks import Gate, Reply
from tests.doctor.pointing import BANNER, Pointer

EDITOR = "[data-ui=editor] :is(textarea, [contenteditable=true])"
SEND = "[data-ui=send]:not(:disabled, [aria-disabled=true])"


def redesigned(rig, name):
    """Renamed, and with a second editor, so that no guess can find the composer."""
    tab = rig.open(name, renamed="page")
    tab.evaluate("document.querySelector('header').append(document.createElement('textarea'))")
    return tab, Pointer(tab)


def settings(rig):
    return (rig.home / "config.toml").read_text("utf-8")


@pytest.mark.parametrize("name", ["chatgpt", "deepseek"])
def test_clicks_mend_a_redesigned_site_and_send_only_when_asked(rig, name):
    tab, pointer = redesigned(rig, name)
    records = tab.site.records
    first, second = Gate(), Gate()
    tab.site.script(Reply("One.", first, "\n\nTwo."), "It **works**.", Reply("Half", second))
    command = rig.start("doctor", "--pick", "--sites", name)
    pointer.click("header strong", at="composer")
    pointer.click(EDITOR, at="composer")
    pointer.click(SEND, at="send", times=2)
    pointer.click(SEND, at="stop")
    tab.wait_for(f"document.querySelector('{BANNER}').textContent.includes('looks the same')")
    assert records.texts == []
    pointer.press("submit", at="stop")
    first.wait_reached()
    pointer.click("[data-ui=stop]", at="stop")
    first.release()
    tab.wait_idle()
    pointer.click("[data-ui=answer] p", at="answer")
    pointer.click("[data-ui=prompt]", at="prompt")
    assert command.wait().status == 0
    assert (len(records.texts), records.stops, tab.draft) == (1, [], "")
    assert "data-ui" not in settings(rig)

    (turn,) = rig.run("ask", "--sites", name, "--json", "Hi").turns
    assert (turn["state"], turn["text"], turn["notes"]) == ("completed", "It **works**.", [])
    site = tomllib.loads(settings(rig))["sites"][name]
    tab.wait_idle()
    assert tab.texts(site["answer"][0]) == tab.answers
    tab.send("Mine")
    second.wait_reached()
    tab.click(site["stop"][0])
    records.wait_for_stops()


def test_what_is_skipped_or_still_works_is_not_overridden_and_a_draft_is_never_sent(rig):
    tab = rig.open("qwen", renamed="composer")
    pointer = Pointer(tab)
    tab.ask("Earlier")
    tab.type("My draft")
    command = rig.start("doctor", "--pick", "--sites", "qwen", "--json")
    pointer.click(EDITOR, at="composer")
    pointer.step("send")
    pointer.key("Enter", 13)
    pointer.click(SEND, at="send")
    pointer.press("skip", at="stop")
    pointer.click("[data-ui=answer] > *", at="answer")
    (line,) = command.wait().turns
    assert tomllib.loads(settings(rig))["sites"]["qwen"] == {"url": tab.site.url, **line["picked"]}
    assert list(line["picked"]) == ["composer", "send"]
    assert (tab.site.records.texts, tab.draft) == (["Earlier"], "My draft")


@pytest.mark.parametrize(("way", "status"), [("escape", 1), ("interrupt", 130), ("reload", 1)])
def test_giving_up_leaves_the_settings_and_the_page_as_they_were(rig, way, status):
    tab = rig.open("qwen")
    pointer, before = Pointer(tab), settings(rig)
    command = rig.start("doctor", "--pick", "--sites", "qwen")
    pointer.click(EDITOR, at="composer")
    pointer.click(SEND, at="send")
    pointer.step("stop")
    ways = {"escape": lambda: pointer.key("Escape", 27), "interrupt": command.interrupt}
    ways.get(way, tab.reload)()
    result = command.wait()
    assert (result.status, "Traceback" in result.stderr) == (status, False)
    assert (settings(rig), tab.draft, tab.texts(BANNER)) == (before, "", [])
    tab.send("Mine")
    assert [each.text for each in tab.site.records.wait_for_prompts()] == ["Mine"]
