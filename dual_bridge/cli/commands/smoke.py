"""`dual-bridge smoke`: prove an installation on the mock sites."""

from typing import Annotated

import typer

from dual_bridge.cli import options

app = typer.Typer()


@app.command()
def smoke(
    as_json: options.Json = False,
    demo: Annotated[bool, typer.Option("--demo", hidden=True)] = True,
) -> None:
    """Check routing, the relay, its limit and Stop, on mock sites in a headless browser.

    It needs no account and touches no settings or history. It says nothing about the live sites.
    """
    import json

    import trio

    from dual_bridge.config.logs import start_logs
    from dual_bridge.config.settings import Settings
    from dual_bridge.core.plain import printable
    from dual_bridge.demo import demo_config
    from dual_bridge.demo.smoke import Verdict, run_smoke

    def report(verdict: Verdict) -> None:
        line = f"{'PASS' if verdict.passed else 'FAIL'}  {verdict.check}: {verdict.detail}"
        print(json.dumps(vars(verdict)) if as_json else printable(line), flush=True)

    with demo_config(Settings().windows, headless=True) as config, start_logs(config):
        passed = trio.run(run_smoke, config, report)
    raise typer.Exit(0 if passed else 1)
