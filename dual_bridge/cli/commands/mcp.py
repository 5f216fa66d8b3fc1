"""`dual-bridge mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from dual_bridge.cli import completion, options

app = typer.Typer()


@app.command()
def mcp(
    root: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Files may come only from here. [default: the working folder]"
        ),
    ] = None,
    sites: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            autocompletion=completion.sites,
            help="Offer only these, and ask them by default. [default: all; ask the windows']",
        ),
    ] = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    no_history: options.NoHistory = False,
) -> None:
    """Let an agent ask your web chats: an MCP server on standard input and output."""
    import os

    import trio

    from dual_bridge.cli.startup import configured
    from dual_bridge.mcp.offer import Offer
    from dual_bridge.mcp.server import serve

    # An agent starts us with no shell to expand a tilde.
    root = root and Path(os.path.expanduser(root))  # noqa: PTH111
    with configured(cdp=cdp, sites=sites, demo=demo, no_history=no_history) as config:
        # The demo has mocks for its windows alone; any other name would lead to a live site.
        offer = Offer.of(config, root, only_windows=bool(sites or demo))
        status = trio.run(serve, offer)
    raise typer.Exit(status)
