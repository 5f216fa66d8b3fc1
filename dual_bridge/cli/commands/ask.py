"""`dual-bridge ask`: one message, and its answers."""

from typing import TYPE_CHECKING

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import New, Text, To
from dual_bridge.cli.dashed_text import TakesDashedText

if TYPE_CHECKING:
    from dual_bridge.cli.headless import Headless

app = typer.Typer()


@app.command(cls=TakesDashedText)
def ask(
    text: Text,
    to: To = "both",
    new: New = False,
    files: options.Files = None,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
    no_history: options.NoHistory = False,
) -> None:
    """Send one message and print the answers.

    It goes, as it is, into the conversation open in each tab. If a window is not ready, nothing
    is sent to either.
    """
    from dual_bridge.cli.headless import Headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.request import read_prompt, targets_named
    from dual_bridge.cli.startup import configured
    from dual_bridge.engine.options import EngineOptions

    async def work(headless: "Headless") -> bool:
        if not await headless.prepare(targets, prompt, fresh=targets if new else ()):
            return False
        for ticket in headless.engine.windows.send(targets, prompt):
            await ticket.wait()
        return True

    with configured(cdp=cdp, sites=sites, demo=demo, no_history=no_history) as config:
        targets = targets_named(to, config)
        prompt = read_prompt(text, files)
        printer = Printer("json" if as_json else "answers" if len(targets) > 1 else "answer")
        Headless(printer).run(config, EngineOptions(only=targets), work)
