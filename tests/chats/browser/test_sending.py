import math
from collections import Counter

import pytest
import trio

from dual_bridge.chats.browser.attached import AttachedTab
from dual_bridge.chats.chat import TypedInTab
from dual_bridge.chrome.composer import Composer
from dual_bridge.chrome.page import ask
from dual_bridge.mocks import Gate, Reply
from tests.chats.browser.driver import PATIENCE_S, driving, ending, note_codes
from tests.rig import aside
from tests.rig.browser import wait_until

LAYOUTS = pytest.mark.parametrize(
    ("name", "options"),
    [("qwen", {}), ("chatgpt", {"layout": "classic"}), ("chatgpt", {"layout": "shell"})],
    ids=["qwen", "classic", "shell"],
)
EDITORS = pytest.mark.parametrize("editor", ["react", "prosemirror", "quill", "lexical"])
AWKWARD = (
    "Привет 🙂 你好 $& `x` ${x} </script> <b>&amp;</b> \u2028 end\n\n"
    "\tindented  twice \n````\n```py\n    a_b * c\n```\n````\n\n\n- item\n1. one \\n\n"
)


def awkward(length):
    return "<" + (AWKWARD * (length // len(AWKWARD) + 1))[:length] + ">"


@EDITORS
async def test_20000_awkward_characters_arrive_whole_through_a_real_editor(rig, editor):
    tab = rig.open("chatgpt", editor=editor, strict_csp=editor == "prosemirror")
    text = awkward(20_000)
    tab.site.script(Reply(text, chunk=2000))
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask(text)) == ("completed", text, None)
    assert tab.site.records.texts == [text]


@LAYOUTS
async def test_a_text_too_long_to_paste_arrives_as_text(rig, name, options):
    tab = rig.open(name, **options)
    async with driving(rig, name) as chat:
        assert (await chat.ask(awkward(30_000))).state == "completed"
    assert tab.site.records.texts == [awkward(30_000)]


async def test_an_editor_that_escapes_markdown_sends_our_text_unescaped(rig):
    tab = rig.open("chatgpt", layout="shell", escape_markdown=True)
    async with driving(rig, "chatgpt") as chat:
        assert (await chat.ask("a:_b\n# *c*")).state == "completed"
    assert tab.site.records.texts == ["a:_b\n# *c*"]


async def test_a_prompt_at_the_sites_limit_is_sent_whole(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        assert (await chat.ask("я" * 131_072)).state == "completed"
    assert tab.site.records.texts == ["я" * 131_072]


@LAYOUTS
@pytest.mark.parametrize("language", ["ru", "zh"])
async def test_sends_and_stops_in_any_language_and_never_presses_voice(
    rig, name, options, language
):
    tab = rig.open(name, language=language, send_delay_s=0.2, **options)
    tab.site.script(Reply("Half", Gate(), " more"), "Next")
    async with driving(rig, name) as chat:
        sending = chat.begin("One")
        await chat.preview("Half")
        await chat.stop(sending)
        await aside(tab.site.records.wait_for_stops)
        assert ending(await chat.ask("Two")) == ("completed", "Next", None)
    assert (tab.site.records.texts, tab.site.records.voice_presses) == (["One", "Two"], [])


@EDITORS
async def test_the_persons_draft_is_not_sent_and_comes_back(rig, editor):
    rig.configure({"sites.chatgpt.composer": "form [contenteditable=true], form textarea"})
    tab = rig.open("chatgpt", editor=editor)
    tab.type("My own draft")
    async with driving(rig, "chatgpt") as chat:
        outcome = await chat.ask("Ours")
    assert (outcome.error, outcome.notes) == (None, ())
    assert (tab.site.records.texts, tab.draft) == (["Ours"], "My own draft")


async def test_what_the_person_types_during_the_answer_is_left_alone(rig):
    tab, gate = rig.open("qwen"), Gate()
    tab.site.script(Reply("Half", gate))
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        sending = chat.begin("Ours")
        await aside(
            tab.wait_for, "mockDraft() === 'Draft' && document.querySelector('[data-ui=answer]')"
        )
        tab.type(" and more")
        gate.release()
        assert (await sending.outcome()).notes == ()
    assert tab.draft == "Draft and more"


async def test_typing_into_our_text_calls_the_send_off_and_loses_nothing(rig):
    tab = rig.open("qwen")
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Ours", lambda: aside(tab.type, "theirs"))
    assert ending(outcome) == ("failed", "", "INJECTION_FAILED")
    assert (tab.site.records.texts, tab.draft) == ([], "theirs")
    assert outcome.notes[0].message.endswith("Draft")


async def test_a_composer_with_an_attachment_is_refused(rig):
    tab = rig.open("chatgpt")
    tab.paste("long " * 3000)
    async with driving(rig, "chatgpt") as chat:
        outcome = await chat.ask("Ours")
    assert "attachment" in outcome.error.message
    assert (outcome.state, tab.site.records.texts) == ("failed", [])


async def test_a_swallowed_click_is_reported_and_never_repeated(rig):
    rig.configure({"timeouts.injection_s": 2})
    tab = rig.open("chatgpt", swallow_clicks=1)
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("Lost")) == ("uncertain", "", "INJECTION_FAILED")
        assert tab.draft == ""
        await chat.ask("Next")
    assert (tab.site.records.texts, len(tab.site.records.swallowed)) == (["Next"], 1)


async def test_stop_before_the_click_sends_nothing_and_puts_the_draft_back(rig):
    tab = rig.open("qwen", send_delay_s=60)
    tab.type("Draft")
    async with driving(rig, "qwen") as chat:
        sending = chat.begin("Ours")
        await aside(tab.wait_for, "mockDraft() === 'Ours'")
        await chat.stop(sending)
        await aside(tab.wait_for, "mockDraft() === 'Draft'")
        await aside(tab.site.set, send_delay_s=0)
        await chat.ask("Later")
    assert (tab.site.records.texts, sending.commits) == (["Later"], 0)


async def test_a_stop_that_comes_too_late_presses_the_sites_stop_when_it_appears(rig):
    tab, gate = rig.open("qwen", stop_delay_s=0.5), Gate()
    tab.site.script(Reply(gate, "Never"))
    async with driving(rig, "qwen") as chat:
        sending = chat.begin("Ours")
        await aside(tab.site.records.wait_for_prompts)
        await chat.stop(sending)
        assert (await aside(tab.site.records.wait_for_answers))[0].outcome == "stopped"


async def test_a_click_held_up_by_a_dialog_expires_instead_of_sending_late(rig):
    rig.configure({"timeouts.injection_s": 4})
    tab = rig.open("qwen")

    async with driving(rig, "qwen") as chat:

        async def block_the_page():
            tab.alert()  # and no checkpoint, so the bridge has not heard of it by the click

        sending = chat.begin("Late", block_the_page)
        assert ending(await sending.outcome()) == ("uncertain", "", "TAB_BLOCKED")
        tab.dismiss()
        await chat.state("ready")
        await chat.ask("Next")
    assert (tab.site.records.texts, tab.draft) == (["Next"], "")


async def test_no_click_is_left_waiting_behind_a_dialog_that_is_known(rig):
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:

        async def block_the_page():
            tab.alert()
            await chat.problem("TAB_BLOCKED")

        assert ending(await chat.ask("Held", block_the_page)) == ("failed", "", "TAB_BLOCKED")
        tab.dismiss()
        await chat.state("ready")
        await chat.ask("Next")
    assert (tab.site.records.texts, tab.draft) == (["Next"], "")


@pytest.mark.parametrize("draft", ["", "Draft"])
async def test_giving_the_composer_back_does_not_wait_for_a_dialog(rig, draft):
    tab = rig.open("qwen")
    tab.type(draft)
    async with driving(rig, "qwen") as chat:
        composer = Composer(chat.chat._attached.tab, "Ours", 600)
        await composer.prepare()
        tab.alert()
        await chat.problem("TAB_BLOCKED")
        with trio.fail_after(PATIENCE_S):
            assert await composer.give_back(timeout=math.inf) == (not draft)
        tab.dismiss()
        await aside(tab.wait_for, f"mockDraft() === '{draft}'")


async def test_a_failed_commit_means_no_click(rig):
    tab = rig.open("qwen")

    async def refuse():
        raise OSError

    async with driving(rig, "qwen") as chat:
        with pytest.raises(OSError):
            await chat.chat.send(chat.turn("Never"), refuse)
        await chat.ask("Next")
    assert tab.site.records.texts == ["Next"]


async def test_enter_stands_in_for_a_send_button_that_cannot_be_found(rig):
    rig.configure({"sites.qwen.ignore": "button"})
    tab = rig.open("qwen")
    async with driving(rig, "qwen") as chat:
        assert (await chat.ask("By Enter")).state == "completed"
    assert tab.site.records.texts == ["By Enter"]


@LAYOUTS
async def test_a_renamed_composer_is_found_by_its_meaning_and_that_is_said(rig, name, options):
    tab = rig.open(name, renamed="composer", **options)
    async with driving(rig, name) as chat:
        outcome = await chat.ask("Still works")
    assert "SELECTOR_GUESSED" in note_codes(outcome)
    assert (tab.site.records.texts, tab.site.records.voice_presses) == (["Still works"], [])


async def test_nothing_is_guessed_where_two_composers_fit(rig):
    rig.configure({"timeouts.connect_s": 3})
    tab = rig.open("qwen", renamed="composer")
    tab.evaluate("void document.body.append(document.createElement('textarea'))")
    async with driving(rig, "qwen", state="error") as chat:
        assert ending(await chat.ask("Where?")) == ("failed", "", "INJECTION_FAILED")


async def test_the_stand_in_for_the_editor_is_waited_out(rig):
    tab = rig.open("chatgpt", layout="shell", pending_s=1.5, wait=False)
    async with driving(rig, "chatgpt") as chat:
        assert (await chat.ask("Hi")).state == "completed"
    assert tab.site.records.texts == ["Hi"]


async def test_a_lingering_stop_button_delays_the_next_send_but_does_not_lose_it(rig):
    tab = rig.open("qwen", stop_lingers_s=1)
    async with driving(rig, "qwen") as chat:
        states = [(await chat.ask(prompt)).state for prompt in ("One", "Two")]
    assert (states, tab.site.records.stops) == (["completed"] * 2, [])


async def test_an_overtaken_look_at_the_page_does_not_bring_an_ended_turn_back(rig, monkeypatch):
    rig.open("qwen", stop_lingers_s=2)
    reported_idle, overtaken, noticed = trio.Event(), trio.Event(), AttachedTab._noticed

    def watched(attached, notice):
        noticed(attached, notice)
        if attached.turns.last and not attached.tab.page.busy:
            reported_idle.set()

    async def slow_while_busy(*arguments):
        state = await ask(*arguments)
        if state.busy:
            await reported_idle.wait()
            overtaken.set()
        return state

    monkeypatch.setattr(AttachedTab, "_noticed", watched)
    monkeypatch.setattr("dual_bridge.chrome.tab.ask", slow_while_busy)
    async with driving(rig, "qwen") as chat:
        await chat.ask("One")
        await overtaken.wait()
        assert chat.chat.status.state == "ready"
        assert (await chat.ask("Two")).text == "qwen answer 2"
        assert chat.all(TypedInTab) == []


@LAYOUTS
async def test_a_tab_behind_another_in_a_real_window_sends_and_stops(windowed_rig, name, options):
    tab = windowed_rig.open(name, **options)
    assert tab.evaluate("document.hidden")
    tab.site.script("One", "Two", Reply("Three", Gate()))
    async with driving(windowed_rig, name) as chat:
        assert [(await chat.ask(prompt)).text for prompt in "ab"] == ["One", "Two"]
        sending = chat.begin("c")
        await chat.preview("Three")
        await chat.stop(sending)
        await aside(tab.site.records.wait_for_stops)
    await aside(tab.wait_for, "document.hidden")


async def test_the_site_gets_the_same_requests_from_a_bridged_turn_as_from_a_typed_one(rig):
    tab = rig.open("qwen")
    requests, last = tab.site.records.requests, "GET /api/v2/chats/"
    tab.ask("First")

    def of_turn(number):
        wait_until(lambda: requests[last] == number, "The page never finished its turn.")
        return Counter({name: n for name, n in dict(requests).items() if "favicon" not in name})

    start = of_turn(1)
    tab.ask("Typed")
    typed = of_turn(2)
    async with driving(rig, "qwen") as chat:
        await chat.ask("Bridged")
        assert await aside(of_turn, 3) - typed == typed - start
