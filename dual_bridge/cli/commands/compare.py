"""`dual-bridge compare`: one prompt to many chats."""

import sys
from typing import Annotated

import typer

from dual_bridge.cli import options
from dual_bridge.cli.dashed_text import TakesDashedText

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
        help="Two to ten sites or API endpoints; one may repeat. [default: qwen,chatgpt]",
    ),
]
Merge = Annotated[
    str | None,
    typer.Option(
        "--merge", metavar="SITE", help="Have this chat merge the answers and list disagreements."
    ),
]
Keep = Annotated[bool, typer.Option("--keep", help="Leave the tabs open at the end.")]


@app.command(cls=TakesDashedText)
def compare(
    text: Text = None,
    sites: Sites = None,
    merge: Merge = None,
    yes: options.Yes = False,
    keep: Keep = False,
    files: options.Files = None,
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
    from dual_bridge.cli.request import read_prompt, with_consent
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.compare import FEWEST_CHATS
    from dual_bridge.core.errors import compare as errors
    from dual_bridge.core.limits import MAX_WINDOWS
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.i18n import _

    typing = bool(sys.stdin and sys.stdin.isatty())
    in_grid = typing and sys.stdout.isatty() and not as_json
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
        prompt = None if text is None else read_prompt(text, files)
        plan = comparing.plan_for(config, prompt, merge, keep=keep)
        if yes or merge is not None:
            config = with_consent(config, yes)
        if in_grid:
            comparing.in_grid(config, plan, files if files and prompt is None else ())
        else:
            comparing.headless(config, plan, as_json=as_json)
