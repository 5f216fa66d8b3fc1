"""Cross-checking, merging, comparing, marking and sending across, on the answers on screen."""

import math

from dual_bridge.core.prompt import Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Document, TurnState
from dual_bridge.engine import Command, Session
from dual_bridge.store.history import History
from tests.engine.fake import Reply, make_config, problem
from tests.tui.driver import Chats, bridge, on_asyncio

CONSENT = {"relay__consent": True}


async def settled(person, text):
    await person.sees(text)
    await person.until(lambda: not person.app.main.timeline.turns.live)


def stored(home):
    with History.of(make_config(home)) as history:
        return history.transcript(history.latest().id)


@on_asyncio
async def test_a_cross_check_needs_consent_and_a_merge_gets_the_full_width(home):
    async with bridge(home, size=(100, 40)) as person:
        qwen, chatgpt = person.chats["qwen"], person.chats["chatgpt"]
        await person.sends("Which one?", "chatgpt answer 1")
        await person.opens("alt+x", "Answers will pass")
        await person.closes("n")
        assert qwen.sent == chatgpt.sent == ["Which one?"]
        await person.opens("alt+x", "Answers will pass")
        await person.closes("y")
        await settled(person, "chatgpt answer 2")
        assert "chatgpt answer 1" in qwen.sent[1] and "qwen answer 1" in chatgpt.sent[1]
        assert "🔄 from ChatGPT" in person.screen and "🔄 from Qwen" in person.screen

        await person.opens("alt+w", "Diff 1 of 1")
        assert "answer 1" in person.screen and "answer 2" not in person.screen
        await person.closes()

        wide = "merged " * 12 + "end"
        qwen.script(wide)
        person.press("alt+g", "alt+g")
        await settled(person, wide)
        assert person.screen.count("merged merged end") == 1 and "Which one?" in person.screen
        assert "chatgpt answer 2" in qwen.sent[2] and "chatgpt answer 1" not in qwen.sent[2]
        await person.opens("alt+w", "Diff 1 of")
        assert "answer 1" in person.screen and "merged merged" not in person.screen
        await person.closes()
        person.press("alt+v")
        await person.until(lambda: "Merged" not in person.screen and "merged end" in person.screen)
    turns = [(t.source, t.step, t.forwarded_from) for t in stored(home).turns if t.window == 1]
    forwards = [("relay", step, ("chatgpt",)) for step in ("cross-check", "merge")]
    assert turns == [("user-ui", None, ()), *forwards]


@on_asyncio
async def test_the_panel_being_read_lists_the_disagreements_of_the_selected_question(home):
    async with bridge(home, size=(80, 30), **CONSENT) as person:
        await person.sends("First?", "chatgpt answer 1")
        await person.sends("Second?", "chatgpt answer 2")
        person.press("tab", "tab", "k", "k", "d")
        await person.until(lambda: len(person.chats["chatgpt"].sent) == 3)
    sent = person.chats["chatgpt"].sent[2]
    assert "First?" in sent and "qwen answer 1" in sent and "qwen answer 2" not in sent


@on_asyncio
async def test_no_older_answer_stands_in_for_one_that_is_unfinished_or_cut(home):
    async with bridge(home, **CONSENT) as person:
        await person.sends("First?", "chatgpt answer 1")
        chatgpt = person.chats["chatgpt"]
        chatgpt.script(Reply("Half", TurnState.INCOMPLETE), Reply(answer_s=math.inf))
        await person.sends("Second?", "Half")
        person.press("alt+g")
        await person.sees("needs a finished answer from each")
        person.type("-2 Third?\r")
        await person.until(lambda: len(chatgpt.sent) == 3 and "thinking" in person.screen)
        person.press("alt+x")
        await person.sees("Window 2 is still answering")
    assert person.chats["qwen"].sent == ["First?", "Second?"]


@on_asyncio
async def test_an_answer_goes_across_with_the_comment_in_the_input(home):
    async with bridge(home) as person:
        await person.sends("-1 Which one?", "qwen answer 1")
        person.type("Is this right?\t")
        await person.opens("s", "Answers will pass")
        await person.closes("n")
        assert (person.input, person.chats["chatgpt"].sent) == ("Is this right?", [])
        await person.opens("s", "Answers will pass")
        await person.closes("y")
        await settled(person, "chatgpt answer 1")
        await person.sees("Is this right?", "🔄 from Qwen")
        assert person.input == ""
    [sent] = person.chats["chatgpt"].sent
    assert sent.startswith("qwen answer 1\n\n---\nNote from the person")
    assert (stored(home).turns[1].source, sent.endswith("\nIs this right?")) == ("relay", True)


@on_asyncio
async def test_a_prompt_goes_across_without_the_first_chats_model_but_stays_temporary(home):
    async with bridge(home, options={"qwen": {"model": "Max", "temporary": True}}) as person:
        await person.sends("-1 Which one?", "qwen answer 1")
        person.press("tab", "k", "k", "s")
        await settled(person, "chatgpt answer 1")
    options = [turn.prompt.options for turn in stored(home).turns]
    assert [(each.model, each.temporary) for each in options] == [("Max", True), (None, True)]


@on_asyncio
async def test_the_diff_marks_words_in_answers_versions_and_code(home):
    chats = Chats()
    chats["qwen"].script("A\n```\nx = old(1, 2)\n```", "Use a red cache.\n```\nx = new(1, 2)\n```")
    chats["chatgpt"].script("B", "Use a blue cache.")
    async with bridge(home, chats) as person:

        def marked(style):
            return [s.text for line in person.strips for s in line if getattr(s.style, style)]

        await person.sends("One", "x = old")
        await person.sends("Two", "blue cache")
        await person.opens("alt+w", "Diff 1 of 4: the answer")
        await person.until(lambda: "red" in marked("strike") and "blue" in marked("underline"))
        person.press("right", "right")
        await person.sees("Diff 3 of 4: code block 1", "x = oldnew(1, 2)")
        assert marked("strike") == ["Qwen, earlier", "old"]


@on_asyncio
async def test_one_answer_to_a_question_is_the_best_and_can_be_saved(home, tmp_path):
    async with bridge(home) as person:
        await person.sends("Which one?", "chatgpt answer 1")
        person.type("\t*\t*")
        await person.until(lambda: "★ best" in person.screen and person.place_of("★ best")[0] > 40)
        assert person.screen.count("★ best") == 1
        await person.opens("e", "Save the message")
        person.type(f"{tmp_path / 'answer.md'}\r")
        await person.sees("Saved to")
    assert (tmp_path / "answer.md").read_text() == "chatgpt answer 1\n"
    async with bridge(home) as person:
        await person.sees("★ best")
        assert person.screen.count("★ best") == 1 and person.place_of("★ best")[0] > 40


@on_asyncio
async def test_a_relay_turned_on_late_offers_to_start_from_the_answers(home):
    async with bridge(home, relay__max_iterations=2, **CONSENT) as person:
        await person.sends("Which one?", "chatgpt answer 1")
        person.press("f2")
        await person.sees("F5: start from the last answers")
        assert person.chats["qwen"].sent == ["Which one?"]
        person.press("f5")
        await settled(person, "relay ended 2/2")
    assert person.chats["qwen"].sent == ["Which one?", "chatgpt answer 1"]
    assert person.chats["chatgpt"].sent == ["Which one?", "qwen answer 1"]


@on_asyncio
async def test_a_recipe_is_titled_and_shown_by_the_persons_words(home):
    async with bridge(home, size=(100, 40), **CONSENT) as person:
        person.app.session.send(
            Command(Session.run_recipe, "debate", Prompt(text="Tea beats coffee"), wait=False)
        )
        await person.sees("The result of debate")
        await person.closes()
        first = person.app.main.timeline.transcript.messages[0].content
        assert first.outline.words == "Tea beats coffee" != first.text
    assert stored(home).conversation.title == "Tea beats coffee"


@on_asyncio
async def test_yesterdays_relay_goes_on_by_one_key_in_the_history(home):
    async with bridge(home, relay__max_iterations=1, **CONSENT) as person:
        person.press("f2")
        await person.sees("relay on")
        await person.sends("-1 Go", "chatgpt answer 1")
    async with bridge(home, relay__max_iterations=1, **CONSENT) as person:
        person.press("ctrl+n")
        await person.opens("f7", "2 turns")
        await person.closes("ctrl+o")
        await settled(person, "relay ended 1/1")
    assert (person.chats["qwen"].sent, person.chats["chatgpt"].sent) == (["chatgpt answer 1"], [])


@on_asyncio
async def test_a_missing_tab_is_opened_by_one_key(home):
    chats = Chats()
    chats["chatgpt"].set_state(ChatState.TAB_NOT_FOUND, problem("TAB_NOT_FOUND"))
    async with bridge(home, chats) as person:
        await person.sees("F9: open the tab")
        person.press("f9")
        await person.until(lambda: chats["chatgpt"].calls == [("show",)])
        assert not chats["qwen"].calls


@on_asyncio
async def test_a_tab_in_another_conversation_is_not_asked_about_this_one(home):
    chats = Chats()
    chats["qwen"].set_state(ChatState.READY, url="https://a.example/c/1")
    async with bridge(home, chats, **CONSENT) as person:
        await person.sends("Which one?", "chatgpt answer 1")
        await person.sees("Alt+X cross-check")
        chats.do(chats["qwen"].switch, "https://a.example/c/2")
        await person.sees("The tab is in another")
        person.press("alt+x")
        await person.sees("Window 1 is in another conversation")
    assert chats["qwen"].sent == chats["chatgpt"].sent == ["Which one?"]


@on_asyncio
async def test_a_key_saves_the_files_that_a_model_made(home, tmp_path):
    async with bridge(home) as person:
        made = {"documents": (Document(name="plan.md", text="# Plan\n"),)}
        person.chats["qwen"].script(Reply("Here is the plan", more=made))
        await person.sends("Plan it", "Here is the plan")
        person.type("\t")
        await person.opens("f", "Into which folder?")
        person.type(f"{tmp_path / 'out'}\r")
        await person.sees("Saved as")
        person.type("\tf")
        await person.sees("has no image or file")
    assert (tmp_path / "out" / "plan.md").read_text() == "# Plan\n"
