"""`dual-bridge relay`: the two models answer each other."""

from typing import TYPE_CHECKING, Annotated

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import DebounceMs, MaxIterations, New, Text, To
from dual_bridge.cli.dashed_text import TakesDashedText

if TYPE_CHECKING:
    from dual_bridge.cli.headless import Headless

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
    from dual_bridge.cli.headless import Headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.request import read_prompt, targets_named, with_consent
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.textfile import decode_argument
    from dual_bridge.core.commands import SetRelay
    from dual_bridge.core.errors import relay as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.engine.options import EngineOptions

    async def work(headless: "Headless") -> bool:
        windows, policy = headless.engine.windows, headless.engine.relay.policy
        if not await headless.prepare(targets, prompt, fresh=windows if new else ()):
            return False
        await headless.command(start)
        windows.send(targets, prompt)

        def under_way() -> bool:
            ours = any(ticket.turn.run_id == policy.run_id for ticket in windows.tickets)
            return ours or policy.next is not None

        await headless.until(lambda: not under_way())
        return policy.state != "paused"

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
        start = SetRelay.model_validate({"on": True, "direction": direction})
        targets = targets_named(to, config)
        prompt = read_prompt(text, files)
        printer = Printer("json" if as_json else "answers")
        Headless(printer).run(with_consent(config, yes), EngineOptions(kind="relay"), work)
