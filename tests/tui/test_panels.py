import math

import pytest
from textual.events import Callback

from dual_bridge.core.notes.tab import SEVERAL_TABS
from dual_bridge.core.status import ChatState, TabInfo
from dual_bridge.core.turn import Exchange, Outcome, TurnState, Usage
from dual_bridge.tui.screens import main
from dual_bridge.tui.transcript.message import Content
from tests.engine.fake import Reply, problem
from tests.tui.driver import Chats, bridge, on_asyncio

ANSWER = "Two ways:\n\n```py\n\tprint(1)\n```\n\n- or\n\n  ```sh\n  echo 2\n  ```\n"


@on_asyncio
async def test_a_message_and_its_code_are_copied_as_source_and_can_be_sent_across(home):
    chats = Chats()
    chats["qwen"].script(Reply(ANSWER, more={"reasoning": "Let me think", "model": "qwen3-max"}))
    async with bridge(home, chats, relay__consent=True) as person:
        await person.sends("-1 how?", "echo 2")
        assert "1 Qwen · qwen3-max" in person.screen and "Let me think" not in person.screen
        person.press("tab", "с", "space")  # the C key of a Cyrillic layout
        await person.sees("Let me think", "Copied")
        assert person.app.clipboard == ANSWER
        await person.opens("b", "Copy a code block")
        person.press("down")
        await person.closes("enter")
        await person.until(lambda: person.app.clipboard == "echo 2\n")
        person.press("s", "up", "c", "o")
        await person.sees("chatgpt answer 1")
        assert chats["chatgpt"].sent == [ANSWER]
        await person.until(lambda: person.app.clipboard == "how?")
        await person.until(lambda: chats["qwen"].calls == [("show",)])
        person.press("m")
        await person.until(lambda: "chatgpt answer 1" not in person.screen)
        person.press("m")
        await person.sees("chatgpt answer 1")


@on_asyncio
async def test_the_mouse_selects_text_and_opens_only_web_links(home, monkeypatch):
    chats = Chats()
    chats["qwen"].script("你好 wide world\n\n[site](https://example.org/a) [bad](file:///etc/x)")
    async with bridge(home, chats) as person:
        opened = []
        monkeypatch.setattr(person.app, "open_url", opened.append)
        await person.sends("-1 go", "wide world")
        x, y = person.place_of("好 wide")
        await person.pilot.hover(offset=(x, y))
        await person.pilot.mouse_down(offset=(x, y))
        await person.pilot.hover(offset=(x + 6, y))
        await person.pilot.mouse_up(offset=(x + 6, y))
        person.press("ctrl+c")
        await person.sees("Copied")
        assert person.app.clipboard == "好 wide"
        await person.clicks("bad")
        await person.clicks("site")
        assert opened == ["https://example.org/a"]


@on_asyncio
async def test_a_cut_answer_is_read_again_accepted_or_retried_on_purpose(home):
    chats = Chats()
    cut = Reply("Half", TurnState.INCOMPLETE, problem("STREAM_CUT"))
    chats["qwen"].script(cut, cut, cut)
    chats["qwen"].on_page = Outcome(state=TurnState.COMPLETED, text="Whole", capture="dom")
    async with bridge(home, chats, size=(140, 30)) as person:
        await person.sends("-1 one", "Ctrl+R: read it again")
        person.press("ctrl+r")
        await person.sees("Whole", "read from the page · unconfirmed", "browser · unconfirmed")
        assert "STREAM_CUT" not in person.screen
        await person.sends("-1 two", "Ctrl+T: accept")
        person.press("ctrl+t")
        await person.until(lambda: "incomplete" not in person.screen)
        await person.sends("-1 three", "incomplete")
        person.press("tab")
        await person.opens("r", "Send it again?")
        assert chats["qwen"].sent == ["one", "two", "three"]
        await person.closes("y")
        await person.sees("qwen answer 4")


@on_asyncio
async def test_retry_reaches_a_failed_turn_past_the_remark_below_it(home):
    chats = Chats()
    chats["qwen"].script(Reply(state=TurnState.FAILED, error=problem("RATE_LIMITED")))
    async with bridge(home, chats) as person:
        await person.sends("-1 capped", "This window can use")
        person.press("tab", "r")
        await person.until(lambda: chats["qwen"].sent == ["capped", "capped"])


@on_asyncio
async def test_a_refusal_goes_with_its_cause_and_a_tab_that_came_back_elsewhere_is_named(home):
    chats = Chats()
    qwen = chats["qwen"]
    qwen.set_state(ChatState.READY, url="https://chat.qwen.ai/c/1")
    async with bridge(home, chats, size=(160, 24)) as person:
        await person.sends("-1 one", "qwen answer 1")
        assert "another conversation" not in person.screen
        chats.do(qwen.set_state, ChatState.ERROR, problem("TAB_CRASHED"))
        await person.sees("l: reload the tab")
        person.type("-1 two\r")
        await person.sees("Window 1: The fake says")
        chats.do(qwen.set_state, ChatState.READY, url=None)
        await person.sees("The tab is in another conversation")
        assert "The fake says" not in person.screen
        person.press("enter")
        await person.until(lambda: "answer 2" in person.screen and "another" not in person.screen)


@on_asyncio
async def test_with_no_browser_one_key_starts_it_and_an_api_is_only_offered(home):
    chats = Chats()
    chats["qwen"].set_state(ChatState.ERROR, problem("NO_BROWSER"))
    async with bridge(home, chats) as person:
        await person.sees("F9: start the browser", "use an API")
        person.press("f9")
        await person.until(lambda: chats.browser_starts == 1)
        chats.do(chats["qwen"].set_state, ChatState.READY, guest=True, capture="dom")
        await person.sees("ready · browser · guest · page", "(page)")
        assert "start the browser" not in person.screen
        assert [name for name, _place in chats.created] == ["qwen", "chatgpt"]


@on_asyncio
async def test_the_tab_in_use_is_named_and_another_can_be_picked(home):
    chats = Chats()
    tabs = [TabInfo(id=id, title=f"[/b]{id}\x1b", url="https://chat.qwen.ai/") for id in "AB"]
    notes = (SEVERAL_TABS(count=2, title="A"),)
    chats["qwen"].set_state(ChatState.READY, tab=tabs[0], other_tabs=(tabs[1],), notes=notes)
    async with bridge(home, chats) as person:
        await person.sees('Using the tab "[/b]A␛"')
        assert "tabs show this site" not in person.screen
        person.press("tab")
        await person.opens("t", "[/b]B␛")
        person.press("down", "enter")
        await person.until(lambda: chats["qwen"].calls == [("use_tab", "B")])


@on_asyncio
async def test_what_the_tab_holds_shows_in_order_and_nothing_twice(home):
    chats = Chats()
    async with bridge(home, chats) as person:
        await person.sends("-1 **mine**", "qwen answer 1")
        held = [("before", "b"), ("mine", "qwen answer 1"), ("after", "a")]
        for _attach in range(2):
            chats.do(chats["qwen"].show_transcript, [Exchange(prompt=p, text=t) for p, t in held])
        chats.do(chats["qwen"].type_in_tab, "typed there", "seen")
        await person.sees("typed in the tab", "seen")
        assert [text for _role, text in person.messages(1)] == [
            *("before", "b", "**mine**", "qwen answer 1", "after", "a", "typed there", "seen")
        ]


@on_asyncio
async def test_the_time_runs_while_a_model_thinks_and_an_api_shows_its_tokens(home):
    chats = Chats()
    chats["qwen"].script(Reply(answer_s=math.inf))
    chats["ollama"].script(Reply("Hi", more={"usage": Usage(input_tokens=7, output_tokens=3)}))
    async with bridge(home, chats, windows=["qwen", "ollama"]) as person:
        person.type("go\r")
        await person.sees("tokens: 7 in, 3 out", "ready · api", "thinking")
        await person.until(lambda: "thinking 0 s" not in person.screen)
        assert "thinking" in person.screen


@on_asyncio
async def test_the_wheel_leaves_the_stream_and_sending_returns_to_it(home):
    chats = Chats()
    chats["qwen"].script("\n".join(f"line {number}." for number in range(100)))
    async with bridge(home, chats) as person:
        await person.sends("-1 go", "line 99.")
        person.type("\x1b[<64;10;10M" * 3)
        await person.until(lambda: "line 99." not in person.screen)
        chats.do(chats["qwen"].type_in_tab, "meanwhile", "unseen")
        await person.until(lambda: ("model", "unseen") in person.messages(1))
        await person.pilot.pause(0)
        assert "line 90." in person.screen and "unseen" not in person.screen
        await person.sends("-1 more", "qwen answer 2")


@on_asyncio
async def test_a_panel_still_follows_when_it_grows_just_as_a_message_comes(home):
    async with bridge(home) as person:
        transcript = person.app.main.panels[1].transcript
        transcript.put("old", Content("model", "earlier\n\n" * 50))
        person.paste("tall\n" * 10 + "prompt")
        await person.sees("earlier", "prompt")
        await person.pilot.pause()
        with transcript.prevent(Callback):  # so that the resize is what first lays it out
            transcript.put("new", Content("model", "more\n\n" * 20 + "the newest"))
        height = transcript.size.height
        person.app.main.composer.set_text("")
        await person.until(lambda: transcript.size.height > height)
        await person.pilot.pause()
        assert transcript.following and "the newest" in person.screen


@on_asyncio
async def test_a_drag_between_blank_lines_selects_only_what_lies_between(home):
    chats = Chats()
    chats["qwen"].script("above\n\nmiddle\n\nbelow")
    async with bridge(home, chats) as person:
        await person.sends("-1 go", "below")
        x, y = person.place_of("middle")
        await person.pilot.hover(offset=(x + 3, y - 1))
        await person.pilot.mouse_down(offset=(x + 3, y - 1))
        await person.pilot.hover(offset=(x + 3, y + 1))
        await person.pilot.mouse_up(offset=(x + 3, y + 1))
        person.press("ctrl+c")
        await person.sees("Copied")
        assert person.app.clipboard.strip() == "middle"


@pytest.mark.parametrize("state", [TurnState.STOPPED, TurnState.INCOMPLETE])
@on_asyncio
async def test_a_tall_answer_that_was_cut_says_so_on_the_panels_edge(home, state):
    chats = Chats()
    chats["qwen"].script(Reply("\n".join(f"line {number}." for number in range(100)), state))
    async with bridge(home, chats) as person:
        await person.sends("-1 go", "line 99.")
        await person.sees(f"ready · {state}")
        person.press("pageup")
        await person.until(lambda: "line 99." not in person.screen)
        assert f"ready · {state}" in person.screen
        await person.sends("-1 more", "qwen answer 2")
        await person.until(lambda: f"ready · {state}" not in person.screen)


@pytest.mark.parametrize(
    ("long_s", "bell", "state", "rings"),
    [
        (0, True, TurnState.COMPLETED, 1),
        (0, True, TurnState.INCOMPLETE, 1),
        (0, True, TurnState.STOPPED, 0),
        (0, False, TurnState.COMPLETED, 0),
        (3600, True, TurnState.COMPLETED, 0),
    ],
)
@on_asyncio
async def test_the_bell_marks_a_long_answer_that_was_waited_for(
    home, monkeypatch, long_s, bell, state, rings
):
    monkeypatch.setattr(main, "LONG_ANSWER_S", long_s)
    chats, rung = Chats(), []
    chats["qwen"].script(Reply("At last", state))
    async with bridge(home, chats, ui__bell=bell) as person:
        monkeypatch.setattr(person.app, "bell", lambda: rung.append(True))
        await person.sends("-1 go", "At last")
        assert len(rung) == rings
