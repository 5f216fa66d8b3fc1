"""`dual-bridge batch`: many prompts, each in a fresh conversation."""

from pathlib import Path
from typing import Annotated

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import To
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()


@app.command()
@takes_prompt_flags
def batch(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A prompt on each line, or JSON Lines; - reads standard input."
        ),
    ],
    *,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="OUT.jsonl", help="Where the results are added."),
    ],
    to: To = None,
    pause: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, max=86_400, help="The pause between sends.")
    ] = 2,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Also send again what a site refused.")
    ] = False,
    flags: PromptFlags,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    no_history: options.NoHistory = False,
) -> None:
    """Send each prompt of a file in a fresh conversation, and write a JSON line per result.

    It halts at a usage cap or a human check. Run again, it sends only what was never sent.
    """
    from dual_bridge.cli.batch.run import run_batch
    from dual_bridge.cli.request import with_targets
    from dual_bridge.cli.startup import configured

    with configured(
        cdp=cdp, sites=sites, demo=demo, demo_tabs=False, no_history=no_history
    ) as config:
        config = config if sites else with_targets(config, to)
        run_batch(config, file, output, to, flags, pause, retry_failed=retry_failed)
