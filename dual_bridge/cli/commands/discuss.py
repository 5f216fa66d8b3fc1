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
    from dual_bridge.cli.printer import Style
    from dual_bridge.cli.request import prompt_to_send, relay_settings, roles_of
    from dual_bridge.cli.sending import Destination, discussing
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.limits import FEWEST_MEMBERS, MAX_SPEAKERS

    with configured(
        cdp=cdp,
        sites=sites,
        demo=demo,
        no_history=no_history,
        overrides=relay_settings(max_iterations, debounce_ms, stop_phrase),
        window_count=(FEWEST_MEMBERS, MAX_SPEAKERS),
    ) as config:
        where = Destination.of(config, conversation, new=new, sites=sites)
        session = where.options("relay", flags, where.sites)
        given = roles_of(roles or (), where.sites)
        prompt = prompt_to_send(config, where.sites, text, dash, flags, as_json)
        work = partial(discussing, prompt, given, new)
        style: Style = "json" if as_json else "answers"
        where.with_consent(yes).run(session, style, work, prompt, detach=detach)
