"""`dual-bridge ask`: one message, and its answers."""

from functools import partial

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import Conversation, Dash, Detach, New, Text, To
from dual_bridge.cli.dashed_text import TakesDashedText
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()


@app.command(cls=TakesDashedText)
@takes_prompt_flags
def ask(
    text: Text,
    dash: Dash = None,
    *,
    to: To = None,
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
    """Send one message and print the answers.

    It goes to both windows unless --to names one, into the conversation that is open in each tab.
    Where that tab is held or missing, one is opened. If a window is not ready, nothing is sent.
    """
    from dual_bridge.cli.printer import Style
    from dual_bridge.cli.request import prompt_to_send, with_targets
    from dual_bridge.cli.sending import Destination, asking
    from dual_bridge.cli.startup import configured

    with configured(cdp=cdp, sites=sites, demo=demo, no_history=no_history) as config:
        where = Destination.of(config, conversation, new=new, sites=sites)
        where = where if sites else Destination(with_targets(where.config, to), where.stored)
        windows = where.chosen(to)
        session = where.options("chat", flags, windows)
        prompt = prompt_to_send(config, windows, text, dash, flags, as_json)
        style: Style = "json" if as_json else "answers" if len(windows) > 1 else "answer"
        where.run(session, style, partial(asking, prompt, new), prompt, detach=detach)
