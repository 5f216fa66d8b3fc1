"""`dual-bridge relay`: the two models answer each other."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import DebounceMs, MaxIterations, New, Text, To
from dual_bridge.cli.dashed_text import TakesDashedText

if TYPE_CHECKING:
    from dual_bridge.engine import Session

app = typer.Typer()


@app.command(cls=TakesDashedText)
def relay(
    text: Text,
    to: To = "1",
    max_iterations: MaxIterations = None,
    debounce_ms: DebounceMs = None,
    stop_phrase: Annotated[
        str | None, typer.Option(metavar="TEXT", help="End when an answer holds this.")
    ] = None,
    direction: Annotated[
        str, typer.Option(metavar="both|1to2|2to1", help="Which way answers are forwarded.")
    ] = "both",
    yes: options.Yes = False,
    new: New = False,
    files: options.Files = None,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
    no_history: options.NoHistory = False,
) -> None:
    """Send a message, then forward each answer to the other window.

    It ends at the limit, on the stop phrase, or when the answers repeat themselves. Ctrl+C is Stop.
    """
    from dual_bridge.cli.headless import run_headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.request import read_prompt, targets_named, with_consent
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.textfile import decode_argument
    from dual_bridge.core.commands import Direction
    from dual_bridge.core.errors import relay as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.prompt import Prompt
    from dual_bridge.engine import SessionOptions

    async def work(session: "Session") -> bool:
        way = cast(Direction, direction)
        run = await session.relay(Prompt(text=prompt), targets, direction=way, fresh=new)
        return await run.wait() == "done"

    overrides = {
        "relay.max_iterations": max_iterations,
        "relay.debounce_ms": debounce_ms,
        "relay.stop_phrase": stop_phrase and decode_argument(stop_phrase, "--stop-phrase"),
    }
    with configured(
        cdp=cdp,
        sites=sites,
        demo=demo,
        no_history=no_history,
        overrides=overrides,
        window_count=(2, 2),
    ) as config:
        if direction not in ("both", "1to2", "2to1"):
            raise UsageError(errors.BAD_DIRECTION(value=f'"{direction}"'))
        targets = targets_named(to, config)
        prompt = read_prompt(text, files)
        printer = Printer("json" if as_json else "answers")
        run_headless(with_consent(config, yes), SessionOptions(kind="relay"), printer, work)
