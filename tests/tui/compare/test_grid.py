"""The grid, with real keys: on scripted chats, and once from the palette in a real browser."""

import asyncio
import math
import re
from contextlib import asynccontextmanager

from dual_bridge.config.load import load_config
from dual_bridge.config.paths import Paths
from dual_bridge.core.compare import Plan
from dual_bridge.core.prompt import Options, Prompt
from dual_bridge.core.status import ChatState
from dual_bridge.tui.compare.screen import Grid
from tests.engine.fake import Reply, make_config, problem
from tests.tui.driver import Chats, on_asyncio, using

THREE = ("qwen", "chatgpt", "claude")


@asynccontextmanager
async def grid(home, chats, sites=THREE, size=(80, 24), **plan):
    async with using(make_config(home), chats, size=size, only=()) as person:
        person.grid = Grid(person.app.session, Plan(sites, **plan))
        await person.app.push_screen(person.grid)
        await person.sees("Compare")
        yield person


async def says(person, text, *seen):
    person.paste(text)
    person.press("enter")
    await person.until(lambda: not person.grid.composer.text)
    await person.sees(*seen)


@on_asyncio
async def test_ten_cells_fit_80_columns_each_with_its_state_and_figures(home):
    chats = Chats()
    sites = (*THREE, "deepseek", "gemini", "grok", "openai", "ollama", "qwen-api", "lmstudio")
    async with grid(home, chats, sites, prompt=Prompt(text="Hi")) as person:
        await person.sees("10/10 done", *(f"{site} answer 1" for site in sites))
        figures = re.findall(r"\ds · (?:all )?[\d.]+s · (\d+) ch", person.screen)
        assert figures == [str(len(f"{site} answer 1")) for site in sites]
        await says(person, "-10 Only you", f"{sites[9]} answer 2")
        assert [len(chats[site].sent) for site in sites] == [1] * 9 + [2]
        person.press("tab", "0")
        await person.until(lambda: getattr(person.grid.focused_panel, "number", 0) == 10)


@on_asyncio
async def test_cells_stream_fail_and_stop_each_on_its_own_and_a_key_retries_one(home):
    chats = Chats()
    chats["qwen"].script(Reply(previews=("[b]Half[/b]",), answer_s=math.inf))
    chats["chatgpt"].set_state(ChatState.UNAUTHENTICATED, problem("LOGIN_REQUIRED"))
    async with grid(home, chats, size=(130, 24), prompt=Prompt(text="Hi")) as person:
        await person.sees("[b]Half[/b]", "writing", "claude answer 1", "failed")
        assert person.screen.count("The fake says LOGIN_REQUIRED") == 1
        person.press("f4")
        await person.until(lambda: chats["qwen"].stops and "Qwen 🟠 stopped" in person.screen)
        chats.do(chats["chatgpt"].set_state, ChatState.READY)
        person.press("tab", "2", "r")
        await person.sees("chatgpt answer 1")
        assert [chats[site].sent for site in THREE] == [["Hi"]] * 3


@on_asyncio
async def test_follow_ups_go_to_all_or_to_one_and_keys_act_on_a_cell(home):
    chats = Chats()
    async with grid(home, chats) as person:
        await says(person, "Hi", "3/3 done")
        person.type("-3 12")
        await person.sees("to 3 Claude")
        await says(person, " more", "claude answer 2")
        assert [chats[site].sent for site in THREE] == [["Hi"], ["Hi"], ["Hi", "12 more"]]

        person.press("tab", "left", "c", "o", "m")
        await person.until(lambda: "qwen answer" not in person.screen and chats["claude"].calls)
        await person.until(lambda: person.app.clipboard)
        assert (person.app.clipboard, chats["claude"].calls) == ("claude answer 2", [("show",)])
        await person.sees("first text", "15 characters")
        person.press("1")
        await person.until(lambda: "qwen answer" in person.screen and "claude" not in person.screen)
        person.press("m", "ctrl+n")
        await person.until(lambda: all(chats[site].opened == [None] for site in THREE))
        await person.until(lambda: "answer" not in person.screen and "3 Claude" in person.screen)
        assert len(chats.created) == 3


@on_asyncio
async def test_what_the_grid_says_stands_above_the_input_and_never_over_it(home):
    async with grid(home, Chats(), prompt=Prompt(text="Hi")) as person:
        await person.sees("3/3 done")
        typed = "x" * 70
        person.paste(typed)
        for keys, said in [(("tab", "c"), "Copied"), (("f4",), "Nothing more is sent")]:
            person.press(*keys)
            await person.sees(said, typed)
            assert person.place_of(said)[1] < person.place_of(typed)[1]
        await person.opens("f1", "Help")
        person.press("f4")
        await person.until(lambda: person.app.screen.query("Toast"))
        await person.closes()
        await person.until(lambda: person.grid.query("Toast"))
        await person.pilot.pause()
        assert typed in person.screen


@on_asyncio
async def test_the_merge_key_asks_for_consent_and_remembers_a_yes(home):
    chats = Chats()
    async with grid(home, chats, prompt=Prompt(text="Hi")) as person:
        await person.sees("3/3 done")
        for key in "ny":
            assert chats["chatgpt"].sent == ["Hi"]
            await person.opens("f2", "merges")
            person.press("down")
            await person.opens("enter", "Let it read")
            await person.closes(key)
        await person.sees("merged")
        assert "claude answer 1" in chats["chatgpt"].sent[1]
        await person.until(lambda: person.app.session.config.settings.relay.consent)
    settings = load_config(Paths.under(home)).settings
    assert (settings.relay.consent, settings.windows) == (True, ("qwen", "chatgpt"))


@on_asyncio
async def test_a_named_merger_merges_by_itself_and_is_not_one_of_all(home):
    chats = Chats()
    async with grid(home, chats, THREE[:2], prompt=Prompt(text="Hi"), merger="claude") as person:
        await person.sees("Let it read")
        await person.closes("y")
        await person.sees("merged", "m: show all the chats")
        await person.until(lambda: "qwen answer 1" not in person.screen)
        await says(person, "More", "qwen answer 2", "chatgpt answer 2")
        assert len(chats["claude"].sent) == 1


@on_asyncio
async def test_the_key_that_runs_a_recipe_elsewhere_asks_before_it_closes(home):
    async with grid(home, Chats(), prompt=Prompt(text="Hi")) as person:
        await person.sees("3/3 done")
        await person.opens("f6", "Close the comparison?")
        await person.closes("n")
        assert person.app.screen is person.grid
        await person.opens("ctrl+b", "Close the comparison")


@on_asyncio
async def test_stop_calls_off_a_merge_that_was_due(home):
    chats = Chats()
    chats["claude"].script(Reply(previews=("Half",), answer_s=math.inf))
    async with grid(home, chats, prompt=Prompt(text="Hi"), merger="qwen") as person:
        await person.sees("2/3 done", "Half")
        person.press("escape")
        await person.sees("3🟠")
        await says(person, "More", "3/3 done")
        assert person.app.screen is person.grid and chats["qwen"].sent == ["Hi", "More"]


@on_asyncio
async def test_from_the_palette_two_cells_go_on_in_the_bridge_and_the_rest_close(rig):
    own, other = rig.open("qwen"), rig.open("chatgpt")
    claude = rig.site("claude")
    async with using(rig.config(), size=(130, 30)) as person:
        await person.opens("ctrl+p", "Commands")
        person.type("compare")
        await person.opens("enter", "The chats to compare")
        person.press(*["down"] * person.app.session.chat_names().index("claude"), "space")
        await person.opens("enter", "to all")
        person.grid = person.app.screen
        await says(person, "Hi", "3/3 done")
        await person.opens("f5", "window 1")
        person.type("claude")
        await person.opens("enter", "window 2")
        person.press("enter")
        await person.sees("to both", "1 Claude 🟢 ready", "2 Qwen 🟢 ready", "claude answer 1")
        await person.sends("More", "qwen answer 2")
        assert person.messages(1) == [
            ("user", "Hi"),
            ("model", "claude answer 1"),
            ("user", "More"),
            ("model", "claude answer 2"),
        ]
        assert person.app.main.panels[1].turns.newest_first[0].answer.capture == "network"
    for site in (claude, own.site):
        assert len({prompt.conversation for prompt in site.records.prompts}) == 1
    assert own.answers == other.answers == []
    await asyncio.to_thread(rig.browser.wait_for_pages, 5)
    assert rig.config().settings.windows == ("qwen", "chatgpt")


@on_asyncio
async def test_tab_after_an_at_sign_attaches_the_file(home, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("the notes")
    monkeypatch.chdir(tmp_path)
    async with grid(home, Chats()) as person:
        person.type("@notes")
        await person.sees("› notes.txt")
        person.press("tab")
        await person.sees("+ notes.txt")


@on_asyncio
async def test_a_cell_shows_the_options_of_the_flags_and_takes_them_along(home):
    options = {2: Options(model="Big", temporary=True)}
    sites = ("qwen", "openai", "ollama")
    async with grid(home, Chats(), sites, (200, 24), options=options) as person:
        cells = person.grid.panels
        await says(person, "Hi", "3/3 done")
        assert cells[2].options == options[2]
        person.grid._take(cells[2], cells[3])
        await person.until(lambda: person.app.screen is person.app.main)
        assert [panel.options for panel in person.app.main.panels.values()] == [
            options[2],
            Options(),
        ]


@on_asyncio
async def test_two_cells_do_not_replace_three_windows(home):
    async with using(make_config(home, windows=list(THREE)), Chats(), only=()) as person:
        await person.app.push_screen(Grid(person.app.session, Plan(THREE)))
        await person.sees("Compare")
        person.press("f5")
        await person.sees("The main screen has 3 windows")
