"""Answers from the page, where the stream is of no use."""

import pytest

from dual_bridge.chats.chat import TabTurnEnded, Transcript, TypedInTab
from dual_bridge.mocks import Cut, DropStop, Gate, Pause, Preamble, Reply
from tests.chats.browser.driver import driving, ending, note_codes
from tests.rig import aside

LAYOUTS = pytest.mark.parametrize(
    ("name", "options"),
    [("qwen", {}), ("chatgpt", {"layout": "classic"}), ("chatgpt", {"layout": "shell"})],
    ids=["qwen", "classic", "shell"],
)
RICH = """# Title

Some **bold**, *slanted*, `a_b` and [a link](https://example.org/a), $x^2$ and List<T>.

- one
  - nested
- two

3. third
4. fourth

> quoted

````python
def f():

    return "```"
````

| a | b |
| --- | --- |
| 1 \\| 2 | 3 |

$$
\\frac{a}{b}
$$"""


@LAYOUTS
@pytest.mark.parametrize("stream", ["unknown", "moved"])
async def test_an_unreadable_stream_gives_the_pages_answer_as_markdown(rig, name, options, stream):
    tab = rig.open(name, stream=stream, **options)
    tab.site.script(RICH)
    async with driving(rig, name) as chat:
        outcome = await chat.ask("Hi")
        assert chat.chat.status.capture == "dom"
    whole = name != "qwen"  # its code is in Monaco, which may draw only some of the lines
    state, error = ("completed", None) if whole else ("incomplete", "UNCONFIRMED")
    assert ending(outcome) == (state, RICH, error)
    assert (outcome.capture, outcome.confirmed) == ("dom", whole)
    assert note_codes(outcome) == ["READ_FROM_PAGE"]


@LAYOUTS
@pytest.mark.parametrize("old_answers", ["remounted", "cloned"])
async def test_the_pages_answer_is_this_turns(rig, name, options, old_answers):
    rig.configure({f"sites.{name}.capture": "dom"})
    tab = rig.open(name, old_answers=old_answers, keep_turns=2, **options)
    tab.site.script("OK", "OK", Reply(Pause(0.7), "Third"), "Fourth")
    async with driving(rig, name) as chat:
        assert [(await chat.ask("Go")).text for _ in range(4)] == ["OK", "OK", "Third", "Fourth"]
        assert not chat.all(TypedInTab)


async def test_a_quiet_page_with_no_done_marker_yet_is_not_the_end(rig):
    rig.configure({"sites.chatgpt.capture": "dom", "sites.chatgpt.quiet_s": 0.3})
    tab = rig.open("chatgpt")
    tab.site.script(Reply(Preamble("Wait."), Pause(0.6), "Да 🙂", DropStop(), Pause(1.5), " а ты?"))
    async with driving(rig, "chatgpt") as chat:
        assert ending(await chat.ask("Hi")) == ("completed", "Да 🙂 а ты?", None)


async def test_without_the_done_marker_the_answer_is_incomplete(rig):
    rig.configure({"timeouts.resume_s": 0.3, "sites.qwen.quiet_s": 0.5})
    rig.open("qwen", stream="unknown", done_marker=False).site.script("Maybe all")
    async with driving(rig, "qwen") as chat:
        assert ending(await chat.ask("Hi")) == ("incomplete", "Maybe all", "UNCONFIRMED")


async def test_a_site_with_no_known_marker_completes_unconfirmed(rig):
    rig.configure(
        {f"sites.qwen.{k}": v for k, v in {"capture": "dom", "done": [], "quiet_s": 0.5}.items()}
    )
    rig.open("qwen").site.script(Reply("Half", Pause(1), " and all"))
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask("Hi")
    assert (*ending(outcome), outcome.confirmed) == ("completed", "Half and all", None, False)


@LAYOUTS
async def test_an_unreadable_stream_that_was_cut_is_not_completed(rig, name, options):
    rig.configure({"timeouts.resume_s": 0.3, f"sites.{name}.quiet_s": 0.5})
    rig.open(name, stream="unknown", **options).site.script(Reply("Half", Cut()))
    async with driving(rig, name) as chat:
        outcome = await chat.ask("Hi")
    assert (outcome.state, outcome.text) == ("incomplete", "Half")


async def test_a_turn_typed_and_stopped_in_a_page_read_tab_is_mirrored(rig):
    rig.configure({"sites.qwen.capture": "dom"})
    tab = rig.open("qwen")
    tab.site.script("Whole", Reply("Half", Gate()))
    async with driving(rig, "qwen") as chat:
        await aside(tab.send, "One")
        assert ending((await chat.next(TabTurnEnded)).outcome) == ("completed", "Whole", None)
        await aside(tab.send, "Two")
        await chat.preview("Half")
        await aside(tab.press_stop)
        assert ending((await chat.next(TabTurnEnded, 2)).outcome) == ("stopped", "Half", None)
        assert [(each.prompt, each.joined) for each in chat.all(TypedInTab)] == [
            ("One", False),
            ("Two", False),
        ]


@LAYOUTS
async def test_an_answer_already_streaming_is_joined_and_read_whole(rig, name, options):
    tab, gate = rig.open(name, **options), Gate()
    tab.site.script("Old", Reply("Before", gate, " and after."))
    tab.ask("Earlier")
    tab.send("Under way")
    gate.wait_reached()
    async with driving(rig, name, state="generating") as chat:
        await chat.preview("Before")
        held = await chat.next(Transcript)
        gate.release()
        ended = await chat.next(TabTurnEnded)
        assert chat.all(TypedInTab) == [TypedInTab(ended.turn_id, "Under way", joined=True)]
    assert ending(ended.outcome) == ("completed", "Before and after.", None)
    assert [each.text for each in held.exchanges] == ["Old"]


async def test_a_busy_mark_stuck_on_an_earlier_answer_holds_up_nothing(rig):
    tab = rig.open("qwen")
    tab.go(tab.site.seed(("One", "First"), ("Two", "Second")))
    tab.wait_for("document.querySelectorAll('[data-ui=answer]').length === 2")
    tab.evaluate("document.querySelector('[data-ui=answer]').classList.add('response-loading')")
    async with driving(rig, "qwen") as chat:
        assert (await chat.ask("Three")).state == "completed"


async def test_a_page_that_passes_our_submit_on_by_a_click_of_its_own_makes_one_turn(rig):
    rig.configure({"sites.qwen.capture": "dom"})
    tab = rig.open("qwen", swallow_clicks=1)
    tab.evaluate(
        "addEventListener('click', () => setTimeout("
        "() => document.querySelector('[data-ui=send]').click(), 50), {once: true, capture: true})"
    )
    async with driving(rig, "qwen") as chat:
        assert ending(await chat.ask("Hi")) == ("completed", "qwen answer 1", None)
        assert not chat.all(TypedInTab)
