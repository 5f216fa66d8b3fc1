"""The options of the commands that write to a chat."""

from typing import Annotated

import typer

Text = Annotated[
    str,
    typer.Argument(
        metavar="TEXT",
        help="The message; - reads standard input. Put -- before one spelt like an option.",
    ),
]
To = Annotated[str, typer.Option("--to", metavar="1|2|both", help="The window to write to.")]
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
