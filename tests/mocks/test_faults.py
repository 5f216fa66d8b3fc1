"""The faults that a page plays really happen, or tests that rely on them would prove nothing."""

from dual_bridge.mocks import Candidates, Cut, DropStop, Fail, Gate, HandOff, Reply

DONE = "[data-message-author-role=assistant] ~ * [data-testid=copy-turn-action-button]"


def requested(path):
    entries = "performance.getEntriesByType('resource')"
    return f"{entries}.some((entry) => entry.name.includes('{path}'))"


def test_chatgpt_breaks_resumes_hands_off_and_stops(rig):
    tab, gate = rig.open("chatgpt"), Gate()
    site = tab.site
    site.script(
        Reply("Half", Cut(), " unseen"),
        Reply("Half", Cut(then="resume"), " resumed"),
        Reply(HandOff(), "By socket"),
        Cut(),
        Reply("Until", gate, " never"),
    )
    tab.ask("cut")
    assert (tab.answers, tab.texts(DONE)) == (["Half"], [])
    tab.ask("resume")
    tab.wait_for(requested("/f/conversation/resume"))
    tab.ask("hand off")
    tab.ask("cut at once")
    tab.send("stop")
    gate.wait_reached()
    tab.press_stop()
    tab.wait_idle()
    assert tab.answers == ["Half", "Half resumed", "By socket", "", "Until"]
    assert [(p.outcome, p.last_byte_at is not None) for p in site.records.prompts] == [
        ("finished", False),
        ("finished", True),
        ("finished", True),
        ("cut", False),
        ("stopped", False),
    ]
    assert len(site.records.stops) == 1
    tab.reload()
    assert tab.answers[0] == "Half unseen"


def test_chatgpts_composer_escapes_swallows_and_attaches(rig):
    slow_stop = {"stop_delay_s": 0.1, "stop_lingers_s": 0.2}
    tab = rig.open("chatgpt", escape_markdown=True, language="zh", swallow_clicks=1, **slow_stop)
    records = tab.site.records
    tab.click("[data-ui=voice]")
    tab.send("a:_b")
    records.wait_until(lambda: records.swallowed and records.voice_presses)
    assert tab.texts("[aria-label=发送提示]") == [""]
    assert records.prompts == []
    tab.site.set(temporary_url_s=60)
    tab.paste(" c:_d")
    tab.ask("")
    assert records.texts == [r"a\:\_b c:_d"]
    assert "/c/WEB:" in tab.url
    tab.paste("x" * 10_001)
    assert tab.draft == ""
    assert tab.texts("form [role=group]")[0].startswith("Pasted_Text_")


def test_qwen_drops_stop_trims_turns_and_asks_for_a_person(rig):
    tab, gate = rig.open("qwen", keep_turns=2, old_answers="cloned"), Gate()
    site = tab.site
    site.script(Reply("Да", DropStop(), gate, "!"), "Two", Candidates("A", "B"), Fail("check"))
    tab.send("one")
    tab.wait_for(
        "document.querySelector('.qwen-markdown') && !document.querySelector('.stop-button')"
    )
    assert site.records.prompts[0].outcome == "generating"
    gate.release()
    tab.wait_idle()
    tab.ask("two")
    assert tab.answers == ["Да!", "Да!", "Two"]
    tab.ask("three")
    assert tab.answers == ["Two", "A", "B"]
    assert tab.evaluate("document.querySelector('textarea').offsetParent") is None
    tab.click(".smrm-card__prefer-btn")
    tab.ask("four")
    tab.wait_for_element("iframe#baxia-dialog-content")

    site.set(access="logged-out-elsewhere")
    tab.reload()
    assert tab.url == site.url.replace("127.0.0.1", "localhost") + "/auth"
    tab.click("button")
    tab.wait_for_element("textarea")
    tab.go(site.conversation_url("0123456789abcdef"))
    assert (tab.url, len(tab.texts("[role=alert]"))) == (site.url + "/", 1)
