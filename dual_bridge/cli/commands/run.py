"""`dual-bridge run`: a recipe, from its first step to its result."""

from typing import Annotated

import typer

from dual_bridge.cli import options
from dual_bridge.cli.chat_options import DebounceMs, MaxIterations
from dual_bridge.cli.dashed_text import TakesDashedText

app = typer.Typer()


@app.command(cls=TakesDashedText)
def run(
    recipe: Annotated[
        str | None,
        typer.Argument(metavar="RECIPE", help="A name from `dual-bridge recipes`, or a TOML file."),
    ] = None,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The request; - reads standard input.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--var", metavar="KEY=VALUE", help="Set a variable; may be repeated."),
    ] = None,
    files: options.Files = None,
    yes: options.Yes = False,
    keep: Annotated[
        bool, typer.Option("--continue", help="Use the conversations that are open in the tabs.")
    ] = False,
    carry_on: Annotated[
        str | None, typer.Option(metavar="ID", help="Go on with the run that halted in ID.")
    ] = None,
    max_iterations: MaxIterations = None,
    debounce_ms: DebounceMs = None,
    sites: options.Sites = None,
    cdp: options.Cdp = None,
    demo: options.Demo = False,
    as_json: options.Json = False,
    no_history: options.NoHistory = False,
) -> None:
    """Run a recipe, such as second-opinion, and print its result.

    Progress goes to standard error: git diff | dual-bridge run code-review --yes - > review.md
    """
    from dual_bridge.cli import running
    from dual_bridge.cli.headless import run_headless
    from dual_bridge.cli.printer import Printer
    from dual_bridge.cli.request import with_consent
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.errors import recipe as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.engine import SessionOptions

    starts = recipe is not None and (text is not None or bool(files))
    if (recipe is not None) if carry_on else not starts:
        raise UsageError(errors.RECIPE_AND_TEXT())
    overrides = {"relay.max_iterations": max_iterations, "relay.debounce_ms": debounce_ms}
    with configured(
        cdp=cdp, sites=sites, demo=demo, no_history=no_history, overrides=overrides
    ) as config:
        printer = Printer("json" if as_json else "progress")
        if carry_on:
            config, work = running.carrying_on(config, printer, carry_on, sites is not None)
        else:
            work = running.starting(
                config, printer, str(recipe), text or "", files, assignments, not keep
            )
        opening = SessionOptions(kind="recipe", conversation_id=carry_on, reopen=bool(carry_on))
        run_headless(with_consent(config, yes), opening, printer, work)
