"""The list of commands in `--help`."""

from typing import Any

from typer.core import TyperGroup


class WholeSummaries(TyperGroup):
    """Lists each command with its whole first paragraph, which Typer would cut to a line."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for command in self.commands.values():
            command.short_help = " ".join((command.help or "").split("\n\n")[0].split())
        super().format_commands(ctx, formatter)
