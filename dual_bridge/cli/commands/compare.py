"""`dual-bridge compare`: one prompt to many chats."""

import sys
from dataclasses import replace
from typing import Annotated

import typer

from dual_bridge.cli import completion, options
from dual_bridge.cli.chat_options import Dash
from dual_bridge.cli.dashed_text import TakesDashedText
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()

Text = Annotated[
    str | None,
    typer.Argument(metavar="[TEXT]", help="The prompt; - reads standard input."),
]
Sites = Annotated[
    str | None,
    typer.Option(
        "--sites",
        metavar="A,B,C",
        autocompletion=completion.sites,
        help="Two to ten sites or API endpoints; one may repeat. [default: qwen,chatgpt]",
    ),
]
Merge = Annotated[
    str | None,
    typer.Option(
        "--merge",
        metavar="SITE",
        autocompletion=completion.sites,
        help="Have this chat merge the answers and list disagreements.",
    ),
]
Keep = Annotated[bool, typer.Option("--keep", help="Leave the tabs open at the end.")]


@app.command(cls=TakesDashedText)
@takes_prompt_flags
def compare(
    text: Text = None,
    dash: Dash = None,
    *,
    sites: Sites = None,
    merge: Merge = None,
    yes: options.Yes = False,
    keep: Keep = False,
    flags: PromptFlags,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
    no_history: options.NoHistory = False,
) -> None:
    """Send one prompt to two to ten chats at once, and show the answers in a grid.

    Each chat gets a fresh conversation in a background tab; your own tabs are left alone. With
    --json, or in a pipe, the answers are printed as they end.
    """
    from dual_bridge.cli import comparing
    from dual_bridge.cli.request import check_files, options_of, prompt_to_send, with_consent
    from dual_bridge.cli.startup import configured
    from dual_bridge.client.bridge import plan_for
    from dual_bridge.core.compare import FEWEST_CHATS
    from dual_bridge.core.errors import compare as errors
    from dual_bridge.core.limits import MAX_WINDOWS
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.i18n import _

    typing = bool(sys.stdin and sys.stdin.isatty())
    in_grid = typing and sys.stdout.isatty() and not (as_json or flags.dry_run)
    files = flags.files or ()
    if text is None and not in_grid:
        if typing and not files:
            raise UsageError(errors.NO_PROMPT())
        text = "" if files else "-"
    if demo and in_grid:
        print(_("Starting the demo's mock sites and its browser..."), file=sys.stderr)
    with configured(
        cdp=cdp,
        sites=sites,
        demo=demo,
        demo_tabs=False,
        no_history=no_history,
        window_count=(FEWEST_CHATS, MAX_WINDOWS),
    ) as config:
        plan = plan_for(config, merge, keep=keep)
        plan = replace(plan, options=options_of(flags, plan.windows), save_files=flags.save_files)
        if text is None:
            check_files(flags)
        else:
            compared = dict(enumerate(plan.sites, 1))
            prompt = prompt_to_send(config, compared, text, dash, flags, as_json)
            plan = replace(plan, prompt=prompt)
        if yes or merge is not None:
            config = with_consent(config, yes)
        if in_grid:
            comparing.in_grid(config, plan, files if text is None else (), flags)
        else:
            comparing.headless(config, plan, prompt, as_json=as_json)
