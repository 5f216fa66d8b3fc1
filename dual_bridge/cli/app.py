"""The `dual-bridge` program: finds the commands, and turns errors into exit statuses."""

import importlib
import io
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable
from typing import Annotated

import typer

from dual_bridge import __version__
from dual_bridge.cli import commands, completion
from dual_bridge.cli.help import WholeSummaries
from dual_bridge.cli.process import tune_process
from dual_bridge.i18n import set_language


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dual-bridge {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Two AI chats from your own Chrome, side by side in one terminal, with a relay between them.

    With no command it guides you to two ready windows.
    Try it with no account: dual-bridge tui --demo
    """


def build_app(command: str | None = None) -> typer.Typer:
    """With the name of a command, only that one is loaded."""
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    names = [command] if command in names else names
    # Typer would import pydantic to read an absent --help, and double the time of a command's own.
    no_help = {"help": False}
    no_completion = {"install_completion": False, "show_completion": False}
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        cls=WholeSummaries,
        rich_markup_mode=None,  # Rich's import would double the time of --help
        pretty_exceptions_enable=False,  # its tracebacks can show chat text
        context_settings={
            "help_option_names": ["-h", "--help"],
            "default_map": {**no_help, **no_completion, **dict.fromkeys(names, no_help)},
        },
    )
    for name in names:
        app.add_typer(importlib.import_module(f"{commands.__name__}.{name}").app)
    return app


def _run(command: Callable[[], object]) -> None:
    try:
        try:
            command()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        from dual_bridge.cli.streams import NO_ROOM, give_up_on, is_closed_pipe
        from dual_bridge.core.phrase import BridgeError

        if not (error.errno in NO_ROOM or is_closed_pipe(error)):
            raise
        if problem := give_up_on(sys.stdout, error):
            raise BridgeError(problem) from error
        raise typer.Exit(1) from error


def exit_status(command: Callable[[], object]) -> int:
    """Run a command. An error of the bridge's is printed, and becomes its status."""
    try:
        _run(command)
    except typer.Exit as end:
        return end.exit_code
    except Exception as error:
        from dual_bridge.core.phrase import BridgeError, UsageError
        from dual_bridge.core.plain import printable

        if not isinstance(error, BridgeError):
            raise
        print(printable(str(error)), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _format_warning(message: Warning | str, *_where: object, **_more: object) -> str:
    """Without the file and line of our source, which say nothing to the person."""
    from dual_bridge.core.plain import printable

    return printable(str(message)) + "\n"


def _run_arguments() -> None:
    if os.environ.get("_DUAL_BRIDGE_COMPLETE") == "complete_bash":
        completion.rejoin_bash_words()
    if sys.argv[1:] or not all(each and each.isatty() for each in (sys.stdin, sys.stdout)):
        # On Windows, Typer would put the values of $NAME and %NAME% into the text of a prompt.
        build_app(*sys.argv[1:2])(prog_name="dual-bridge", windows_expand_args=False)
    else:
        from dual_bridge.cli.commands.tui import prepare_terminal

        prepare_terminal()
        from dual_bridge.cli.first_run import guide

        guide()


def main() -> None:
    tune_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    warnings.formatwarning = _format_warning
    set_language("auto")  # until the settings are read
    sys.exit(exit_status(_run_arguments))
