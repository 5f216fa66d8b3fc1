"""The flags of `tui` and of the grid, from the real command line to what a chat is sent."""

import asyncio
import sys

import pytest
from typer.main import get_command

from dual_bridge.cli.commands import compare, tui
from dual_bridge.core.prompt import Options
from dual_bridge.core.turn import TurnState
from dual_bridge.engine import BridgeThread, Command, Session
from dual_bridge.tui.app import BridgeApp
from tests.engine.fake import Reply
from tests.tui.driver import Chats, Person, bridge, on_asyncio


@pytest.mark.parametrize("command", [tui, compare], ids=["tui", "compare"])
def test_every_flag_reaches_the_message(home, tmp_path, monkeypatch, command):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/kept.txt").write_bytes("да".encode("koi8-r"))
    (tmp_path / "src/left.log").write_text("left out")
    monkeypatch.chdir(tmp_path)
    chats, prompts = Chats(), []

    async def use(app, opening):
        async with app.run_test(size=(160, 30)) as pilot:
            person = Person(app, pilot, chats)
            if opening:
                await opening(app)
            await person.sees("+ src")
            panels = app.screen.panels.values()
            await person.until(lambda: all(panel.status.state == "ready" for panel in panels))
            await person.sends("Read", "chatgpt answer 1")
            await person.sees("qwen answer 1")
            prompts.extend(panel.turns.last_sent.prompt for panel in panels)
            assert [panel.options for panel in panels] == [each.options for each in prompts]

    def run(config, link, files, opening=None, presets=None):
        asyncio.run(use(BridgeApp(config, link, files, presets), opening))
        return 0

    def on_fakes(config, on_event, options):
        return BridgeThread(config, on_event, options, chats.open)

    for module in ("engine", "cli.comparing"):
        monkeypatch.setattr(f"dual_bridge.{module}.BridgeThread", on_fakes)
    monkeypatch.setattr("dual_bridge.tui.run.run", run)
    monkeypatch.setattr(tui, "prepare_terminal", lambda: None)
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    flags = "-f src --exclude *.log --encoding koi8-r --model qwen=Max --effort high --search"
    get_command(command.app).main([*flags.split(), "--temporary"], standalone_mode=False)

    common = {"effort": "high", "search": True, "temporary": True}
    assert [each.options for each in prompts] == [Options(model="Max", **common), Options(**common)]
    assert all("да" in each.text and "left" not in each.text for each in prompts)


@on_asyncio
async def test_a_retry_uses_the_model_that_was_picked_since(home):
    async with bridge(home, options={"qwen": {"model": "Capped"}}) as person:
        person.chats["qwen"].script(Reply("", TurnState.FAILED))
        await person.sends("-1 Hi", "failed")
        await person.app.session.ask(Command(Session.set_options, 1, Options(model="Small")))
        person.press("tab", "r")
        await person.sees("qwen answer")
        assert person.app.main.panels[1].turns.last_sent.prompt.options.model == "Small"
