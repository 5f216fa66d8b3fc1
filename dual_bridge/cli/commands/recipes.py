"""`dual-bridge recipes`: list the recipes, and check them."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from dual_bridge.cli import options

if TYPE_CHECKING:
    from dual_bridge.config.recipes import Entry

app = typer.Typer()


@app.command()
def recipes(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RECIPE]...", help="Only these: names, or TOML files."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the recipes, and check them. Nothing is sent."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.recipes import list_recipes, locate, read_entry
    from dual_bridge.core.plain import printable
    from dual_bridge.i18n import _

    with configured() as config:
        paths = config.paths
        entries = [read_entry(locate(name, paths)) for name in names or ()] or list_recipes(paths)
    width = max(len(entry.name) for entry in entries) + 2
    for entry in entries:
        if as_json:
            print(_json(entry))
        elif entry.recipe:
            print(printable(_lines(entry, width)))
        if entry.problem:
            print(printable(f"{entry.problem.code}: {entry.problem.message}"), file=sys.stderr)
    if not (as_json or names):
        print("\n" + _("Your own go in {folder}").format(folder=printable(str(paths.recipes_dir))))
    if any(entry.problem for entry in entries):
        raise typer.Exit(2)


def _lines(entry: "Entry", width: int) -> str:
    from dual_bridge.i18n import _

    assert entry.recipe is not None
    lines = [f"{entry.name:{width}}{_(entry.recipe.description)}".rstrip()]
    for name, variable in entry.recipe.variables.items():
        default = "VALUE" if variable.default is None else variable.default
        value = f'"{default}"' if " " in default else default
        lines.append(f"{'':{width}}  --var {name}={value}  {_(variable.description)}".rstrip())
    return "\n".join(lines)


def _json(entry: "Entry") -> str:
    import json

    recipe, problem = entry.recipe, entry.problem
    return json.dumps(
        {
            "name": entry.name,
            "file": str(entry.origin),
            "built_in": entry.built_in,
            "description": recipe and recipe.description,
            "variables": recipe and recipe.model_dump()["variables"],
            "error": problem and {"code": problem.code, "message": problem.message},
        }
    )
