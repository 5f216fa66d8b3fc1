"""`dual-bridge stop`: Stop, for detached work."""

import sys

import typer

from dual_bridge.cli import options

app = typer.Typer()


@app.command()
def stop(id: options.Id) -> None:
    """Stop a detached command, as Ctrl+C would have."""
    from dual_bridge.cli import waiting
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.plain import printable
    from dual_bridge.i18n import _
    from dual_bridge.store.history import History

    with configured() as config, History.of(config) as history:
        stored = history.conversation(id)
        before = len(history.jobs.output(stored.id))
        if waiting.stop(history, stored) is None:
            print(_("Nothing is running in {id}.").format(id=stored.short_id), file=sys.stderr)
            return
        # The worker knows whether the sites' own Stop was pressed.
        said = (each.text for each in history.jobs.output(stored.id, before) if not each.is_result)
        sys.stderr.write(printable("".join(said)))
