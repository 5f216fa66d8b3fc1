"""`dual-bridge smoke`: prove an installation on the mock sites."""

from typing import TYPE_CHECKING, Annotated

import typer

from dual_bridge.cli import options

if TYPE_CHECKING:
    from dual_bridge.config.config import Config

app = typer.Typer()


async def _send_from_screen(config: "Config", prompt: str, answers: list[str]) -> None:
    from dual_bridge.tui.smoke import send_from_screen  # this import is part of the check

    await send_from_screen(config, prompt, answers)


@app.command()
def smoke(
    as_json: options.Json = False,
    demo: Annotated[bool, typer.Option("--demo", hidden=True)] = True,
) -> None:
    """Check routing, the relay, its limit, Stop and the screen, on mock sites.

    It starts a headless browser, needs no account, and touches no settings or history. It says
    nothing about the live sites.
    """
    import json

    import trio

    from dual_bridge.config.logs import start_logs
    from dual_bridge.config.settings import Settings
    from dual_bridge.core.plain import printable
    from dual_bridge.demo import demo_config
    from dual_bridge.demo.smoke import Verdict, check_screen, run_smoke

    def report(verdict: Verdict) -> None:
        line = f"{'PASS' if verdict.passed else 'FAIL'}  {verdict.check}: {verdict.detail}"
        print(json.dumps(vars(verdict)) if as_json else printable(line), flush=True)

    with demo_config(Settings().windows, headless=True) as config, start_logs(config):
        if passed := trio.run(run_smoke, config, report):
            report(verdict := check_screen(config, _send_from_screen))
            passed = verdict.passed
    raise typer.Exit(0 if passed else 1)
