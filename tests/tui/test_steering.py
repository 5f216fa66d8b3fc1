import math
from dataclasses import replace

from dual_bridge.config.load import load_config
from dual_bridge.core.events import HeldForward
from tests.engine.fake import Reply
from tests.tui.driver import Chats, bridge, on_asyncio


@on_asyncio
async def test_the_relay_asks_once_runs_to_its_limit_and_can_be_granted_more(home, monkeypatch):
    async with bridge(home, relay__max_iterations=2, ui__bell=True) as person:
        rings = []
        monkeypatch.setattr(person.app, "bell", lambda: rings.append(1))
        person.press("f2")
        await person.opens("f2", "Answers will pass from one provider")
        await person.closes("n")
        assert person.app.screen is person.app.main
        assert "relay off" in person.screen
        await person.opens("f2", "Answers will pass from one provider")
        await person.closes("н")  # the Y key of a Cyrillic layout
        await person.sees("relay on 0/2")
        await person.until(lambda: load_config().settings.relay.consent)
        person.type("-1 go\r")
        await person.sees("relay ended 2/2", "1 line · #1", "F5: continue")
        assert (person.chats["chatgpt"].sent, rings) == (["qwen answer 1"], [1])
        person.press("f5")
        await person.sees("relay ended 4/4")


@on_asyncio
async def test_step_mode_lets_each_forward_be_edited_or_skipped(home):
    async with bridge(home, relay__consent=True) as person:
        person.press("f2", "ctrl+f")
        await person.sees("relay on", "↔2 step")
        person.type("-1 go")
        await person.opens("enter", "Forward to 2 ChatGPT")
        person.type("Edited: \r")
        await person.sees("Forward to 1 Qwen", "chatgpt answer 1")
        await person.closes()
        await person.sees("A forward to window 1 waits", "relay on")
        await person.opens("f5", "Forward to 1 Qwen")
        await person.closes("ctrl+d")
        assert person.chats["chatgpt"].sent == ["Edited: qwen answer 1"]
        assert person.chats["qwen"].sent == ["go"]


@on_asyncio
async def test_a_forward_held_just_as_the_last_dialog_closes_gets_one_dialog(home):
    async with bridge(home, relay__consent=True) as person:
        person.press("f2", "ctrl+f")
        await person.sees("relay on", "↔2 step")
        person.type("-1 go")
        await person.opens("enter", "Forward to 2 ChatGPT")
        steering, held = person.app.main.steering, HeldForward(id="next", target=1, text="Next")
        person.app.screen.close()
        steering.show_relay(replace(steering.relay, held=held))
        await person.sees("Forward to 1 Qwen")
        await person.pilot.pause()
        assert len(person.app.screen_stack) == 2


@on_asyncio
async def test_a_note_joins_the_forward_that_a_pause_held(home):
    async with bridge(home, relay__consent=True) as person:
        await person.clicks("relay off")
        await person.sees("relay on")
        person.press("ctrl+l", "f3")
        await person.sees("relay paused 0/10 1→2")
        await person.sends("-1 go", "qwen answer 1")
        person.type("-2 be brief\x13")
        await person.sees("The note joins the next forward")
        assert (person.input, person.chats["chatgpt"].sent) == ("", [])
        person.press("f3")
        await person.sees("chatgpt answer 1")
        [sent] = person.chats["chatgpt"].sent
        assert "qwen answer 1" in sent and "be brief" in sent
        assert person.messages(2)[0] == ("user", sent)


@on_asyncio
async def test_in_every_dialog_f4_stops_and_escape_only_closes(home):
    chats = Chats()
    chats["qwen"].default = lambda prompt: Reply(previews=("Half",), answer_s=math.inf)
    dialogs = {"f1": "Help", "f7": "History", "f8": "Settings", "ctrl+p": "Commands"}
    async with bridge(home, chats) as person:
        turns = person.app.main.panels[1].turns
        for count, (key, title) in enumerate(dialogs.items(), 1):
            person.type("-1 go\r")
            await person.until(lambda count=count: len(chats["qwen"].sent) == count and turns.live)
            await person.opens(key, title)
            await person.closes()
            await person.opens(key, title)
            assert turns.live
            person.press("f4")
            await person.until(lambda: not turns.live)
            await person.closes()


@on_asyncio
async def test_the_stop_button_can_be_clicked(home):
    async with bridge(home) as person:
        await person.clicks("F4 Stop")
        await person.sees("relay stopped")


@on_asyncio
async def test_a_recipe_is_picked_shows_its_step_and_gives_a_result_to_copy_and_save(
    home, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    async with bridge(home) as person:
        person.type("Why?")
        await person.sees("Why?")
        await person.opens("f6", "second-opinion")
        person.type("second-op\r")
        await person.sees("The question or task")
        await person.opens("enter", "Answers will pass from one provider")
        person.press("y")
        await person.sees("second-opinion · done")
        await person.until(lambda: not person.input)
        await person.until(lambda: "The question or task" not in person.screen)
        person.press("f5")  # a run this quick may end before its result can open by itself
        await person.sees("The result of second-opinion")
        await person.pilot.pause(0)
        assert person.chats["qwen"].sent[0].startswith("Why?")
        result = person.app.main.steering.run.result
        assert "answer 3" in result
        await person.opens("s", "Save the result")
        await person.closes("enter")
        person.press("c")
        await person.until(lambda: person.app.clipboard == result)
        assert (tmp_path / "second-opinion.md").read_text() == result


@on_asyncio
async def test_the_status_bar_names_a_recipes_step_until_stop(home):
    chats = Chats()
    chats["chatgpt"].script(Reply(answer_s=math.inf))
    async with bridge(home, chats, relay__consent=True) as person:
        await person.opens("f6", "debate")
        person.type("debate\r")
        await person.sees("How often each side speaks")
        person.type("Tabs are better\r")
        await person.until(lambda: "debate · against" in person.lines[0])
        await person.until(lambda: person.app.screen is person.app.main)
        person.press("escape")
        await person.until(lambda: "stopped" in person.lines[0])


@on_asyncio
async def test_the_bell_marks_the_end_of_a_relay(home, monkeypatch):
    async with bridge(home, relay__consent=True, relay__max_iterations=1, ui__bell=True) as person:
        rung = []
        monkeypatch.setattr(person.app, "bell", lambda: rung.append(True))
        person.press("f2")
        await person.sees("relay on")
        await person.sends("-1 go", "chatgpt answer 1")
        await person.sees("relay ended")
        assert rung == [True]
