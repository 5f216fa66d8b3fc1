"""Folds, the timeline, searching a panel, and terminals of every kind and size."""

import pytest
from textual import events

from dual_bridge.store.history import History
from dual_bridge.tui.actions import ACTIONS
from dual_bridge.tui.keymap import Keymap
from tests.engine.fake import Reply, make_config
from tests.store.turns import turn
from tests.tui.driver import Chats, bridge, on_asyncio

LONG = "\n".join(f"line {number} of it" for number in range(1, 61))


@on_asyncio
async def test_a_long_prompt_is_folded_and_unfolds_as_it_was_sent(home):
    async with bridge(home) as person:
        await person.sends(f"-1 {LONG}", "qwen answer 1")
        assert "line 1 of it …" in person.screen and "▸ 60 lines" in person.screen
        assert "line 2 of it" not in person.screen
        person.press("tab", "space")
        await person.sees("▾ 60 lines", "line 2 of it")
        person.press("c")
        await person.until(lambda: person.app.clipboard == LONG)


@on_asyncio
async def test_the_timeline_shows_a_prompt_and_each_answer_once(home):
    settings = {"relay__consent": True, "relay__max_iterations": 2}
    async with bridge(home, size=(80, 40), **settings) as person:
        await person.sends("Which one?", "chatgpt answer 1")
        person.press("f2")
        await person.sees("relay on")
        await person.sends("-1 Go on", "qwen answer 3")
        assert person.screen.count("qwen answer 2") == 1
        person.app.post_message(events.Key("alt+v", "v"))
        await person.sees("Timeline", "You · to Qwen, ChatGPT")
        texts = ["Which one?", "qwen answer 1", "chatgpt answer 1", "Go on", "qwen answer 2"]
        texts += ["chatgpt answer 2", "qwen answer 3"]
        assert [line.strip("│ ") for line in person.lines if line.strip("│ ") in texts] == texts
        assert person.input == ""
        person.press("tab", "k", "k", "o", "v")  # ChatGPT's answer: its tab, then its column
        await person.until(lambda: person.chats["chatgpt"].calls == [("show",)])
        await person.until(lambda: person.app.main.focused_panel is person.app.main.panels[2])


def store(home, *turns):
    with History.of(make_config(home)) as history:
        history.save(*turns)


@on_asyncio
async def test_the_timeline_pages_the_history_without_doubling_a_prompt(home):
    pairs = [(n, w, site) for n in range(40) for w, site in ((1, "qwen"), (2, "chatgpt"))]
    turns = [turn(f"q{n}", f"a{n}.{w}", window=w, site=site) for n, w, site in pairs]
    store(home, *turns, turn("last", "alone"))
    async with bridge(home) as person:
        await person.sees("alone")
        person.press("tab", "v")
        await person.sees("Timeline")
        transcript = person.app.main.timeline.transcript
        await person.until(lambda: person.press("home") or "a0.1" in person.screen)
        expected = [text for n in range(40) for text in (f"q{n}", f"a{n}.1", f"a{n}.2")]
        assert [m.content.text for m in transcript.messages] == [*expected, "last", "alone"]


@on_asyncio
async def test_one_key_goes_to_the_start_of_both_answers(home):
    chats = Chats()
    for name in ("qwen", "chatgpt"):
        chats[name].script(f"{name} opens\n\n{LONG}")
    async with bridge(home, chats) as person:
        await person.sends("Go", "line 60")
        assert "opens" not in person.screen
        person.press("alt+a")
        await person.sees("qwen opens", "chatgpt opens")


@on_asyncio
async def test_search_reaches_wrapped_lines_folds_and_turns_not_loaded(home):
    old = turn("first", "the oldest needle here")
    folded = turn(f"{LONG}\nfolded needle here\n{LONG}", "ok")
    wrapped = turn("x", f"{'word ' * 5}a **Needle** here, wrapped\n\n{LONG}")
    store(home, old, *(turn(f"q{n}", LONG) for n in range(40)), folded, wrapped)
    async with bridge(home) as person:
        await person.sees("line 60")
        person.type("\t/needle here\r")
        await person.sees("here, wrapped")
        for key, text in [("n", "folded needle"), ("n", "oldest needle"), ("n", "no older match")]:
            person.press(key)
            await person.sees(text)
        person.type("N")
        await person.sees("folded needle")
        marked = [s.text for strip in person.strips[2:] for s in strip if s.style.reverse]
        assert marked[0] == "needle here"
        person.type("/haystack\r")
        await person.sees("Nothing matches")


@on_asyncio
async def test_a_letter_is_a_key_in_a_panel_and_text_in_the_input(home):
    async with bridge(home) as person:
        person.type("?:va/")
        await person.until(lambda: person.input == "?:va/")
        person.type("\t?")
        await person.sees("Help")


@on_asyncio
async def test_stop_looks_idle_until_there_is_something_to_stop(home):
    chats = Chats()
    chats["qwen"].script(Reply(previews=("so far",), answer_s=999))
    async with bridge(home, chats) as person:

        def lit():
            return next(s for s in person.strips[0] if "Stop" in s.text).style.reverse

        assert not lit()
        person.type("-1 Go\r")
        await person.until(lit)
        person.press("escape")
        await person.until(lambda: not lit())


@pytest.mark.parametrize("size", [(1, 1), (4, 24), (5, 24), (80, 2)])
@on_asyncio
async def test_no_size_of_terminal_is_fatal(home, size):
    async with bridge(home, size=size) as person:
        person.type("你好 hi\r")
        await person.until(lambda: len(person.messages(2)) == 2 and not person.input)
        assert person.strips
        for key in ("f1", "f7", "f8", "ctrl+p", "ctrl+o"):
            await person.opens(key, "")
            assert person.strips
            await person.closes()
        person.press("tab", "v")
        await person.until(lambda: person.app.main.timeline.display and person.strips)


def test_a_key_of_the_persons_own_takes_a_spare_one():
    keys = Keymap({"copy": "v", "stop": "ctrl+b", "retry": "e", "new_chat": "ctrl+y"})
    assert keys.label("search") == "/"
    assert keys.label("star") == "Ctrl+Y"  # on another screen
    assert [keys.action_for(key, "message") for key in "ve"] == ["copy", "retry"]
    assert (keys.label("timeline", typing=False), keys.label("save")) == ("Alt+V", "")


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_in_vs_code_only_keys_that_arrive_are_named(monkeypatch, platform):
    monkeypatch.setenv("TERM_PROGRAM", "vscode")
    monkeypatch.setattr("sys.platform", platform)
    keys = Keymap({})
    palette = {"linux": "Ctrl+B", "darwin": "Ctrl+P"}[platform]
    assert keys.hint("carry_on", "continue") == f"{palette} › Continue"
    assert keys.label("cross_check") == {"linux": "Alt+X", "darwin": "Tab,x"}[platform]
    assert not {"Ctrl+Q", "F1", "F5"} & set(map(keys.label, ACTIONS))
