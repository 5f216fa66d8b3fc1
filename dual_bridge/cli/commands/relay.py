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
    from dual_bridge.cli.printer import Style
    from dual_bridge.cli.request import prompt_to_send, relay_settings, roles_of
    from dual_bridge.cli.sending import Destination, relaying
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.errors import relay as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.routing import PAIR, Direction

    with configured(
        cdp=cdp,
        sites=sites,
        demo=demo,
        no_history=no_history,
        overrides=relay_settings(max_iterations, debounce_ms, stop_phrase),
        window_count=(2, 2),
    ) as config:
        if direction not in get_args(Direction):
            raise UsageError(errors.BAD_DIRECTION(value=f'"{direction}"'))
        where = Destination.of(config, conversation, new=new, sites=sites)
        windows, session = where.chosen(to), where.options("relay", flags, PAIR)
        given = roles_of(roles or (), where.sites)
        prompt = prompt_to_send(config, windows, text, dash, flags, as_json)
        work = partial(relaying, prompt, tuple(windows), cast(Direction, direction), given, new)
        style: Style = "json" if as_json else "answers"
        where.with_consent(yes).run(session, style, work, prompt, detach=detach)
