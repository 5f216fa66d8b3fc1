"""`dual-bridge discuss`: two to eight chats speak in turn."""

from functools import partial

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
)
from dual_bridge.cli.dashed_text import TakesDashedText
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()


@app.command(cls=TakesDashedText)
@takes_prompt_flags
def discuss(
    text: Text,
    dash: Dash = None,
    *,
    roles: Roles = None,
    max_iterations: MaxIterations = None,
    debounce_ms: DebounceMs = None,
    stop_phrase: StopPhrase = None,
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
    """Have two to eight chats discuss a message in turn.

    Each is sent only what it has not seen. It ends as a relay does, and Ctrl+C is Stop.
    """
    from dual_bridge.cli.dry_run import dry_run
    from dual_bridge.cli.request import read_prompt, roles_of, with_consent
    from dual_bridge.cli.sending import Destination, discussing
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.textfile import decode_argument
    from dual_bridge.core.limits import FEWEST_MEMBERS, MAX_SPEAKERS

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
        window_count=(FEWEST_MEMBERS, MAX_SPEAKERS),
    ) as config:
        where = Destination.of(config, conversation, new=new, sites=sites)
        session = where.options("relay", flags, tuple(where.sites))
        given = roles_of(roles or (), where.sites)
        prompt, context = read_prompt(text, dash, flags)
        if flags.dry_run:
            dry_run(config, where.sites, prompt, context, as_json)
        where = Destination(with_consent(where.config, yes), where.stored)
        work = partial(discussing, prompt, given, new)
        where.run(session, "json" if as_json else "answers", work, prompt, detach=detach)
