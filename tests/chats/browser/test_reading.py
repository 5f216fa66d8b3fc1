"""Answers from the stream, in a real tab."""

import pytest

from dual_bridge.chats.chat import (
    Preview,
    StatusChanged,
    Switched,
    TabTurnEnded,
    Transcript,
    TypedInTab,
)
from dual_bridge.mocks import (
    Candidates,
    Cite,
    Cut,
    DropStop,
    Entity,
    Fail,
    Gate,
    HandOff,
    Http,
    Image,
    KeepAlive,
    Pause,
    Preamble,
    Reply,
    Search,
    Think,
)
from tests.chats.browser.driver import driving, ending
from tests.rig import aside

SITES = pytest.mark.parametrize("name", ["qwen", "chatgpt"])


async def answer_to(rig, name, reply, **options):
    tab = rig.open(name, **options)
    tab.site.script(reply)
    async with driving(rig, name) as chat:
        outcome = await chat.ask("Hi")
        assert not chat.all(TypedInTab)
    assert tab.site.records.texts == ["Hi"]
    return outcome


@SITES
async def test_a_pause_with_no_stop_button_does_not_end_the_answer(rig, name):
    outcome = await answer_to(rig, name, Reply("Да 🙂", DropStop(), Pause(3), " а ты?"))
    assert ending(outcome) == ("completed", "Да 🙂 а ты?", None)
    assert (outcome.capture, outcome.confirmed) == ("network", True)


async def test_a_preamble_and_a_silence_are_not_the_answer(rig):
    rig.configure({"timeouts.resume_s": 0.3})
    reply = Reply(Preamble("Let me look."), Search(), DropStop(), Pause(1.5), "The answer.")
    assert ending(await answer_to(rig, "chatgpt", reply)) == ("completed", "The answer.", None)


@SITES
async def test_the_end_of_reasoning_is_not_the_end_of_the_turn(rig, name):
    outcome = await answer_to(rig, name, Reply(Think("Hm."), Search(), Pause(0.6), "Yes."))
    assert (outcome.state, outcome.text) == ("completed", "Yes.")
    assert "Hm." in outcome.reasoning


@SITES
@pytest.mark.parametrize("old_answers", ["remounted", "cloned"])
async def test_every_turn_gets_its_own_answer_whatever_the_page_keeps(rig, name, old_answers):
    tab = rig.open(name, old_answers=old_answers, keep_turns=2)
    tab.site.script("OK", "OK", "Third", "Fourth")
    async with driving(rig, name) as chat:
        assert [(await chat.ask("Go")).text for _ in range(4)] == ["OK", "OK", "Third", "Fourth"]


@SITES
async def test_a_temporary_url_is_never_the_conversations(rig, name):
    tab = rig.open(name, temporary_url_s=1)
    async with driving(rig, name) as chat:
        await chat.ask("Hi")
        await chat.until(lambda: any(each.status.url for each in chat.all(StatusChanged)))
        urls = {each.status.url for each in chat.all(StatusChanged)}
        assert urls == {None, f"{tab.site.url}/c/{tab.site.records.prompts[0].conversation}"}
        assert not chat.all(Switched)


async def test_an_answer_handed_to_the_socket_arrives_once(rig):
    outcome = await answer_to(rig, "chatgpt", Reply(HandOff(), "From the socket, whole.", chunk=5))
    assert (*ending(outcome), outcome.capture) == (
        "completed",
        "From the socket, whole.",
        None,
        "network",
    )


@SITES
@pytest.mark.parametrize("replay", [False, True])
async def test_a_resumed_stream_completes_the_same_turn(rig, name, replay):
    reply = Reply("First half, ", Cut("resume", 0.2, replay), "second half.")
    outcome = await answer_to(rig, name, reply)
    assert ending(outcome) == ("completed", "First half, second half.", None)


@SITES
@pytest.mark.parametrize(
    ("steps", "state", "text"),
    [
        ([Cut()], "uncertain", ""),
        (["Half", Cut()], "incomplete", "Half"),
        (["Half", Cut(clean=True)], "incomplete", "Half"),
    ],
)
async def test_a_dropped_connection_is_never_completed_or_resent(rig, name, steps, state, text):
    rig.configure({"timeouts.resume_s": 0.7})
    assert ending(await answer_to(rig, name, Reply(*steps))) == (state, text, "STREAM_CUT")


@SITES
async def test_a_cut_keeps_the_text_before_it_even_in_a_busy_page(rig, name):
    rig.configure({"timeouts.resume_s": 0.2})
    tab, gate = rig.open(name), Gate()
    tab.site.script(Reply("Half", gate, " an ans", Cut()))
    async with driving(rig, name) as chat:
        await aside(tab.send, "Hi")
        await chat.preview("Half")
        spin = "for (const end = performance.now() + 500; performance.now() < end; );"
        await aside(tab.evaluate, f"setTimeout(() => {{ {spin} }})")
        gate.release()
        ended = await chat.next(TabTurnEnded)
    assert ending(ended.outcome) == ("incomplete", "Half an ans", "STREAM_CUT")


@SITES
@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("cap", "RATE_LIMITED"),
        ("check", "HUMAN_CHECK"),
        ("login", "LOGIN_REQUIRED"),
        ("too-long", "PROMPT_TOO_LONG"),
        ("blocked", "CONTENT_BLOCKED"),
        ("error", "SITE_ERROR"),
    ],
)
async def test_a_sites_refusal_is_named(rig, name, kind, code):
    outcome = await answer_to(rig, name, Fail(kind))
    assert ending(outcome) == ("failed", "", code)
    assert kind != "cap" or "4 h" in outcome.error.message


@SITES
async def test_a_cap_in_mid_answer_keeps_the_text_as_incomplete(rig, name):
    outcome = await answer_to(rig, name, Reply("Half", Fail("cap")))
    assert ending(outcome) == ("incomplete", "Half", "RATE_LIMITED")


async def test_an_error_page_is_no_answer(rig):
    outcome = await answer_to(rig, "qwen", Http(502, "<h1>Bad gateway</h1>", "text/html"))
    assert ending(outcome) == ("failed", "", "SITE_ERROR")


async def test_of_two_candidates_one_is_taken_and_the_site_wants_a_choice(rig):
    tab = rig.open("qwen")
    tab.site.script(Reply(Candidates("The first one.", "Another."), chunk=3))
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Hi")
        assert (outcome.state, outcome.text) == ("completed", "The first one.")
        assert "choice" in outcome.notes[0].message or "choose" in outcome.notes[0].message.lower()
        await chat.problem("CHOICE_REQUIRED")
    assert tab.site.records.choices == []


@SITES
async def test_an_image_alone_is_completed_with_a_note(rig, name):
    outcome = await answer_to(rig, name, Image())
    assert (*ending(outcome), len(outcome.notes)) == ("completed", "", None, 1)


async def test_markers_cut_across_frames_become_words_and_links(rig):
    reply = Reply("See ", Entity("Oslo"), ". ", Cite("Atlas", "https://atlas.example/oslo"))
    outcome = await answer_to(rig, "chatgpt", reply)
    assert outcome.text.startswith("See Oslo. ")
    assert "](https://atlas.example/oslo)" in outcome.text
    assert not any("\ue000" <= character <= "\uf8ff" for character in outcome.text)


@SITES
async def test_an_instant_answer_under_a_service_worker_is_read(rig, name):
    outcome = await answer_to(rig, name, "At once: привет", service_worker=True)
    assert ending(outcome) == ("completed", "At once: привет", None)


async def test_silence_ends_a_turn_as_incomplete_but_keep_alives_are_life(rig):
    rig.configure({"timeouts.generation_s": 1.5})
    beats = [Pause(0.2), KeepAlive()] * 10
    outcome = await answer_to(rig, "qwen", Reply("A", *beats, "B", Gate()))
    assert ending(outcome) == ("incomplete", "AB", "GENERATION_TIMEOUT")


@SITES
async def test_a_prompt_typed_in_the_tab_is_mirrored_once_with_its_answer(rig, name):
    tab, gate = rig.open(name), Gate()
    tab.site.script(Reply("Half", gate, " and all."))
    async with driving(rig, name) as chat:
        await aside(tab.send, "Typed here")
        await chat.preview("Half")
        assert chat.chat.status.state == "generating"
        gate.release()
        ended = await chat.next(TabTurnEnded)
        await chat.ask("Ours")
        assert chat.all(TypedInTab) == [TypedInTab(ended.turn_id, "Typed here")]
    assert (*ending(ended.outcome), ended.outcome.capture) == (
        "completed",
        "Half and all.",
        None,
        "network",
    )


@SITES
async def test_stop_pressed_in_the_tab_ends_the_turn_as_stopped(rig, name):
    tab = rig.open(name)
    tab.site.script(Reply("Half", Gate(), " more"))
    async with driving(rig, name) as chat:
        sending = chat.begin("Hi")
        await chat.preview("Half")
        await aside(tab.press_stop)
        assert ending(await sending.outcome()) == ("stopped", "Half", None)


async def test_a_cut_answer_that_the_page_fetches_from_the_history_is_completed(rig):
    outcome = await answer_to(rig, "chatgpt", Reply("Half", Cut("history"), " and all."))
    assert ending(outcome) == ("completed", "Half and all.", None)


@SITES
async def test_a_cut_answer_that_the_tab_has_whole_is_read_again_without_a_send(rig, name):
    rig.configure({"timeouts.resume_s": 0.5})
    tab = rig.open(name)
    tab.site.script(
        Reply("Half", Cut("history", after_s=1.5), " and **all**."),
        Reply("Cut", Cut()),
    )
    async with driving(rig, name) as chat:
        sending = chat.begin("Hi")
        turn = sending.turn.with_outcome(await sending.outcome())
        assert ending(turn.outcome) == ("incomplete", "Half", "STREAM_CUT")
        await aside(tab.wait_idle)
        assert ending(await chat.chat.reread(turn, ())) == ("completed", "Half and **all**.", None)

        sending = chat.begin("Again")
        turn = sending.turn.with_outcome(await sending.outcome())
        assert ending(await chat.chat.reread(turn, ())) == ("incomplete", "Cut", "UNCONFIRMED")
    assert tab.site.records.texts == ["Hi", "Again"]


@SITES
async def test_what_a_conversation_holds_is_told_on_attaching_and_on_switching(rig, name):
    tab = rig.open(name)
    tab.site.script("First **answer**", "Second answer")
    urls = []
    for prompt in ("One", "Two"):
        tab.go(tab.site.url + "/")
        tab.ask(prompt)
        urls.append(f"{tab.site.url}/c/{tab.site.records.prompts[-1].conversation}")
        tab.wait_for(f"location.href === '{urls[-1]}'")
    async with driving(rig, name) as chat:
        attached = await chat.next(Transcript)
        tab.switch_to(urls[0])
        switched = await chat.next(Transcript, 2)
        assert chat.all(Switched) == [Switched(urls[0])]
        assert not chat.all(TypedInTab) and not chat.all(Preview)
    assert [(each.prompt, each.text) for each in attached.exchanges] == [("Two", "Second answer")]
    assert [(each.prompt, each.text) for each in switched.exchanges] == [
        ("One", "First **answer**")
    ]
