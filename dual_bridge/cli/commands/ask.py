"""`dual-bridge ask`: one message, and its answers."""

from typing import TYPE_CHECKING

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import New, Text, To
from dual_bridge.cli.dashed_text import TakesDashedText

if TYPE_CHECKING:
    from dual_bridge.engine import Session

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
    from dual_bridge.cli.headless import run_headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.request import read_prompt, targets_named
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.prompt import Prompt
    from dual_bridge.engine import SessionOptions

    async def work(session: "Session") -> bool:
        for handle in await session.ask(Prompt(text=prompt), targets, fresh=new):
            await handle.wait()
        return True

    with configured(cdp=cdp, sites=sites, demo=demo, no_history=no_history) as config:
        targets = targets_named(to, config)
        prompt = read_prompt(text, files)
        printer = Printer("json" if as_json else "answers" if len(targets) > 1 else "answer")
        run_headless(config, SessionOptions(only=targets), printer, work)
