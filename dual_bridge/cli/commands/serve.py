"""`dual-bridge serve`."""

from typing import Annotated

import typer

from dual_bridge.cli import completion
from dual_bridge.cli.options import Cdp, Demo

app = typer.Typer()


@app.command()
def serve(
    cdp: Cdp = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 takes a free one. [default: 8765]"
        ),
    ] = None,
    sites: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help="Offer only these sites. [default: all]",
            autocompletion=completion.sites,
        ),
    ] = None,
    ignore_sampling: Annotated[
        bool,
        typer.Option(
            "--ignore-sampling", help="Ignore temperature and its kind, whatever the settings say."
        ),
    ] = False,
    history: Annotated[bool, typer.Option("--history", help="Store the served turns.")] = False,
    print_token: Annotated[
        bool, typer.Option("--print-token", help="Print the bearer token, and exit.")
    ] = False,
    demo: Demo = False,
) -> None:
    """Let other programs use your web chats as a model, through OpenAI's or Anthropic's API."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.paths import Paths
    from dual_bridge.server.token import find_token

    if print_token:
        print(find_token(Paths.find())[0])
        return

    from dual_bridge.server import console

    overrides = {
        "serve.port": port,
        "serve.ignore_sampling": ignore_sampling or None,
        "serve.history": history or None,
    }
    with configured(cdp=cdp, sites=sites, demo=demo, overrides=overrides) as config:
        # The demo has mocks for its windows alone; any other name would lead to a live site.
        offered = config.settings.windows if sites or demo else tuple(config.profiles)
        status = console.serve(config, offered)
    raise typer.Exit(status)
