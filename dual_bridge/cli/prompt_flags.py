"""The options of every command that sends a prompt: its files, and what the chat is set to."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from dual_bridge.cli import options


@dataclass(frozen=True)
class PromptFlags:
    files: options.Files = None
    exclude: Annotated[
        list[str] | None,
        typer.Option(
            "--exclude", metavar="GLOB", help="Leave these out of folders; may be repeated."
        ),
    ] = None
    encoding: options.Encoding = None
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would go, and send nothing.")
    ] = False
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="[SITE=]NAME",
            help="A name from `dual-bridge models`; may be repeated, once for each site.",
        ),
    ] = None
    effort: Annotated[
        str | None, typer.Option("--effort", metavar="LEVEL", help="How hard the model thinks.")
    ] = None
    search: Annotated[
        bool | None, typer.Option("--search/--no-search", help="Turn web search on or off.")
    ] = None
    temporary: Annotated[
        bool, typer.Option("--temporary", help="Use a chat that the site does not save.")
    ] = False
    save_files: Annotated[
        Path | None,
        typer.Option(
            "--save-files",
            metavar="DIR",
            file_okay=False,
            help="Save the images and files that a model makes.",
        ),
    ] = None


def takes_prompt_flags(
    command: Callable[..., None], *, only: Collection[str] = ()
) -> Callable[..., None]:
    """Show Typer the fields of the command's `flags`, or `only` these, as options of its own."""
    own, fields = inspect.signature(command), inspect.signature(PromptFlags).parameters
    shared = {name: each for name, each in fields.items() if name in only or not only}

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        command(flags=PromptFlags(**{name: given.pop(name) for name in shared}), **given)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.parameters.items()
        for each in (shared.values() if name == "flags" else [parameter])
    ]
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(spread)["__signature__"] = own.replace(parameters=parameters)
    return spread
