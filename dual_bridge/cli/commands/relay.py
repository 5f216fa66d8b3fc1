"""`dual-bridge relay`: the two models answer each other."""

from functools import partial
from typing import Annotated, cast, get_args

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import (
    Conversation,
    Dash,
    DebounceMs,
    Detach,
    MaxIterations,
    New,
    Roles,
    StopPhrase,
    Text,
    To,
)
from dual_bridge.cli.dashed_text import TakesDashedText
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()


@app.command(cls=TakesDashedText)
@takes_prompt_flags
def relay(
    text: Text,
    dash: Dash = None,
    *,
    to: To = "1",
    roles: Roles = None,
    max_iterations: MaxIterations = None,
    debounce_ms: DebounceMs = None,
    stop_phrase: StopPhrase = None,
    direction: Annotated[
        str, typer.Option(metavar="both|1to2|2to1", help="Which way answers are forwarded.")
    ] = "both",
    yes: options.Yes = False,
    new: New = False,
    conversation: Conversation = None,
    detach: Detach = False,
    flags: PromptFlags,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
    no_history: options.NoHistory = False,
) -> None:
    """Send a message, then forward each answer to the other window.

    It ends at the limit, on the stop phrase, or when the answers repeat themselves. Ctrl+C is Stop.
    """
    from dual_bridge.cli.dry_run import dry_run
    from dual_bridge.cli.request import read_prompt, roles_of, with_consent
    from dual_bridge.cli.sending import Destination, relaying
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.textfile import decode_argument
    from dual_bridge.core.commands import Direction
    from dual_bridge.core.errors import relay as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.routing import PAIR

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
        if direction not in get_args(Direction):
            raise UsageError(errors.BAD_DIRECTION(value=f'"{direction}"'))
        where = Destination.of(config, conversation, new=new, sites=sites)
        windows, session = where.windows(to), where.options("relay", flags, PAIR)
        given = roles_of(roles or (), where.sites)
        prompt, context = read_prompt(text, dash, flags)
        if flags.dry_run:
            dry_run(config, {n: where.sites[n] for n in windows}, prompt, context, as_json)
        where = Destination(with_consent(where.config, yes), where.stored)
        work = partial(relaying, prompt, windows, cast(Direction, direction), given, new)
        where.run(session, "json" if as_json else "answers", work, prompt, detach=detach)
