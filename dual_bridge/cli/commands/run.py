"""`dual-bridge run`: a recipe, from its first step to its result."""

from functools import partial
from typing import Annotated

import typer

from dual_bridge.cli import completion, options
from dual_bridge.cli.chat_options import Conversation, Dash, DebounceMs, Detach, MaxIterations
from dual_bridge.cli.dashed_text import TakesDashedText
from dual_bridge.cli.prompt_flags import PromptFlags, takes_prompt_flags

app = typer.Typer()


@app.command(cls=TakesDashedText)
@takes_prompt_flags
def run(
    recipe: Annotated[
        str | None,
        typer.Argument(
            metavar="RECIPE",
            help="A name from `dual-bridge recipes`, or a TOML file.",
            autocompletion=completion.recipes,
        ),
    ] = None,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The request; - reads standard input.")
    ] = None,
    dash: Dash = None,
    *,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--var", metavar="KEY=VALUE", help="Set a variable; may be repeated."),
    ] = None,
    flags: PromptFlags,
    yes: options.Yes = False,
    keep: Annotated[
        bool, typer.Option("--continue", help="Use the conversations that are open in the tabs.")
    ] = False,
    carry_on: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="Go on with the run that halted in ID.",
            autocompletion=completion.ids,
        ),
    ] = None,
    conversation: Conversation = None,
    detach: Detach = False,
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
    from dataclasses import replace

    from dual_bridge.cli import running
    from dual_bridge.cli.printer import Style
    from dual_bridge.cli.request import prompt_to_send, relay_settings
    from dual_bridge.cli.sending import Destination
    from dual_bridge.cli.startup import configured
    from dual_bridge.core.errors import jobs as job_errors
    from dual_bridge.core.errors import recipe as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.prompt import Prompt

    starts = recipe is not None and (text is not None or bool(flags.files))
    if (recipe is not None) if carry_on else not starts:
        raise UsageError(errors.RECIPE_AND_TEXT())
    if carry_on and flags.dry_run:
        raise UsageError(job_errors.NOT_TOGETHER(one="--carry-on", other="--dry-run"))
    overrides = relay_settings(max_iterations, debounce_ms)
    with configured(
        cdp=cdp, sites=sites, demo=demo, no_history=no_history, overrides=overrides
    ) as config:
        where = Destination.of(config, conversation, carry_on=carry_on, sites=sites)
        if carry_on:
            config, id_ = running.halted_run(config, carry_on, sites is not None)
            where, prompt = Destination(config), Prompt(text="")
            session = where.options("recipe", flags, where.sites)
            session = replace(session, conversation_id=id_, reopen=True)
            work = partial(running.carrying_on, carry_on)
        else:
            variables, windows = running.checked_recipe(
                where.config, str(recipe), assignments or ()
            )
            session = where.options("recipe", flags, windows)
            prompt = prompt_to_send(config, where.chosen(windows), text or "", dash, flags, as_json)
            work = partial(
                running.starting, str(recipe), prompt, variables, not (keep or conversation)
            )
        style: Style = "json" if as_json else "progress"
        where.with_consent(yes).run(session, style, work, prompt, detach=detach)
