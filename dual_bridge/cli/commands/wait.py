"""`dual-bridge wait`: the result of detached work."""

import typer

from dual_bridge.cli import options

app = typer.Typer()


@app.command()
def wait(id: options.Id = "last", as_json: options.Json = False) -> None:
    """Print the result of a detached command, and exit with its status.

    Ctrl+C ends the waiting alone; `dual-bridge stop` ends the work.
    """
    from dual_bridge.cli import waiting
    from dual_bridge.cli.startup import configured
    from dual_bridge.store.history import History

    with configured() as config, History.of(config) as history:
        raise typer.Exit(waiting.wait(config, history, history.conversation(id), as_json))
