import re
from pathlib import Path

import pytest

from dual_bridge.config.endpoints import find_endpoint
from dual_bridge.config.keys import key_for
from dual_bridge.config.load import load_config
from dual_bridge.core.choices import Choice, Choices
from dual_bridge.core.phrase import UsageError
from dual_bridge.core.prompt import Options
from dual_bridge.tui.actions import in_scope
from dual_bridge.tui.keymap import Keymap
from dual_bridge.tui.screens.endpoint import EndpointScreen
from tests.tui.driver import Chats, bridge, on_asyncio

KEY = "sk-planted-0123456789"


@on_asyncio
async def test_a_window_is_switched_to_an_api_whose_key_is_never_shown(home, monkeypatch):
    monkeypatch.setattr(EndpointScreen, "_list_models", lambda self: ("[/x]small", "large"))
    async with bridge(home) as person:
        await person.opens("f8", "Settings")
        person.press("down")
        await person.opens("enter", "The chat of window 2")
        person.type("openai\r")
        await person.sees("Remove the key")
        await person.opens("enter", "Paste the key")
        person.paste(KEY)
        await person.sees("•" * len(KEY))
        await person.closes("enter")
        await person.sees("••••••••")
        assert "planted" not in person.screen
        person.press("down")
        await person.opens("enter", "[/x]small")
        person.press("down", "enter")
        await person.until(lambda: "openai" in person.app.session.config.settings.apis)
        await person.closes()
        await person.closes()
        await person.sees("ready · api")
    config = load_config()
    endpoint = find_endpoint("openai", config.settings)
    assert (config.settings.windows, endpoint.model) == (("qwen", "openai"), "large")
    assert key_for(endpoint, config.paths) == KEY
    assert KEY not in config.paths.config_file.read_text()


@on_asyncio
async def test_a_wrong_value_is_refused_in_place_and_a_right_one_applied(home):
    async with bridge(home) as person:
        await person.opens("f8", "Settings")
        person.press(*["down"] * 5)
        await person.opens("enter", "forwards in a relay")
        person.type("101\r")
        await person.until(lambda: person.app.screen.remark.display)
        person.press("backspace")
        await person.until(lambda: person.app.screen.field.value == "10")
        person.type("0")
        await person.closes("enter")
        await person.closes()
        await person.sees("relay off 0/100")
        await person.opens("ctrl+p", "Commands")
        person.type("light\r")
        await person.until(lambda: person.app.theme == "light")
    assert load_config().settings.ui.theme == "light"


@on_asyncio
async def test_remapped_keys_work_and_are_the_ones_shown(home):
    keys = {"stop": "F12", "send": "ctrl+j", "newline": "enter", "theme": "f10", "copy": "y"}
    async with bridge(home, keys=keys) as person:
        await person.sees("F12 Stop", "^J send")
        person.press("f4", "f10")
        person.type("a\rb\n")
        await person.sees("qwen answer 1", "relay off")
        assert (person.chats["qwen"].sent, person.app.theme) == (["a\nb"], "light")
        person.press("f12", "tab", "y")
        await person.sees("relay stopped", "Copied")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"halt": "f5"}, 'no action "halt". Use one of: stop, '),
        ({"stop": "control-x"}, "not a key that a terminal can send"),
        ({"stop": ""}, "not a key that a terminal can send"),
        ({"send": "ctrl+m"}, "not a key that a terminal can send"),
        ({"stop": "s"}, "needed for typing"),
        ({"help": "?"}, "needed for typing"),
        ({"stop": "-"}, "needed for typing"),
        ({"stop": "f2"}, 'keys.relay and keys.stop are both "f2"'),
        ({"copy": "escape"}, "keys.copy and keys.stop"),
    ],
)
def test_a_wrong_key_setting_says_what_is_wrong(keys, words):
    with pytest.raises(UsageError, match=r"config\.toml") as refusal:
        Keymap(keys)
    assert words in str(refusal.value)


def test_the_manual_names_every_action():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    manual = "".join(page.read_text("utf-8") for page in pages)
    actions = in_scope("app", "main", "answers", "input", "transcript", "message", "history")
    assert [action.id for action in actions if f"`{action.id}`" not in manual] == []


@on_asyncio
async def test_a_local_model_is_not_said_to_charge(home):
    async with bridge(home, size=(80, 40)) as person:
        person.type("\twllama")
        await person.sees("Ollama  api; on this computer")
        assert "charge" not in person.screen


@on_asyncio
async def test_the_picker_offers_what_the_chat_has_and_sets_its_next_prompts(home):
    chats = Chats()
    models = (
        Choice(name="Plus", selected=True),
        Choice(name="Max"),
        Choice(name="Pro", locked=True),
    )
    chats["qwen"].offers = Choices(models=models, search=True)
    async with bridge(home, chats) as person:
        person.press("tab")
        await person.opens("p", "unchanged (Plus)")
        assert person.screen.count("not offered") == 2
        person.type("\r")
        await person.sees("Pro  not in your plan")
        person.type("your plan\r")
        await person.sees("Pro is not in your plan")
        await person.opens("enter", "Type to search")
        person.type("max")
        await person.closes("enter")
        person.press("down", "down", "enter")
        await person.sees("yes")
        await person.closes()
        await person.sees("ready · Max · web search")
        person.press("i")
        await person.sends("Hi", "chatgpt answer 1")
        sent = [panel.turns.last_sent.prompt.options for panel in person.app.main.panels.values()]
    assert sent == [Options(model="Max", search=True), Options()]


@on_asyncio
async def test_every_action_is_in_reach_without_an_f_key_alt_or_a_key_of_vs_codes(home):
    out_of_reach = re.compile(r"f\d+|alt\+.*|ctrl\+[qpjfg]|shift\+enter")
    async with bridge(home) as person:
        await person.opens("ctrl+b", "Commands")
        listed = {choice.id.split()[0] for choice in person.app.screen._choices}
    for action in in_scope("app", "main", "answers", "input", "transcript", "message", "history"):
        assert action.id in listed or not all(map(out_of_reach.fullmatch, action.keys)), action.id
