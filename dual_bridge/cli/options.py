"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Cdp = Annotated[
    str | None,
    typer.Option("--cdp", metavar="PORT|URL", help="The browser's debugging port. [default: 9222]"),
]
Sites = Annotated[
    str | None,
    typer.Option(
        "--sites",
        metavar="A,B",
        help="The site or API endpoint of each window. [default: qwen,chatgpt]",
    ),
]
Demo = Annotated[
    bool, typer.Option("--demo", help="Use mock sites and a browser of its own; no account.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON lines, and nothing else.")]
NoHistory = Annotated[bool, typer.Option("--no-history", help="Store nothing.")]
Files = Annotated[
    list[Path] | None,
    typer.Option("--file", metavar="FILE", help="Attach a text file; may be repeated."),
]
Yes = Annotated[
    bool, typer.Option("--yes", help="Agree that answers pass from one provider to another.")
]
