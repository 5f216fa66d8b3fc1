"""The options of the commands that write to a chat."""

from typing import Annotated

import typer

from dual_bridge.cli import completion

Text = Annotated[
    str,
    typer.Argument(
        metavar="TEXT",
        help="The message; - reads standard input. Put -- before one spelt like an option.",
    ),
]
Dash = Annotated[
    str | None, typer.Argument(metavar="-", help="Send standard input after the text.")
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="1|2|both|SITE",
        help="The window to write to, by its number or its site.",
        autocompletion=completion.targets,
    ),
]
Conversation = Annotated[
    str | None,
    typer.Option(
        "--conversation",
        metavar="ID|last",
        help="Go on in a stored conversation.",
        autocompletion=completion.ids,
    ),
]
Detach = Annotated[
    bool, typer.Option("--detach", help="Print an ID at once, and work on without the terminal.")
]
New = Annotated[bool, typer.Option("--new", help="Start fresh conversations first.")]
MaxIterations = Annotated[
    int | None,
    typer.Option(
        "--max-iterations", metavar="N", help="The most forwards, up to 100. [default: 10]"
    ),
]
DebounceMs = Annotated[
    int | None,
    typer.Option("--debounce-ms", metavar="N", help="The wait before a forward. [default: 800]"),
]
StopPhrase = Annotated[
    str | None, typer.Option("--stop-phrase", metavar="TEXT", help="End when an answer holds this.")
]
Roles = Annotated[
    list[str] | None,
    typer.Option(
        "--role",
        metavar="[SITE=]ROLE",
        help="A window's role, in order: writer, critic, proponent, opponent, skeptic, moderator, "
        "or your own words. May be repeated.",
    ),
]
