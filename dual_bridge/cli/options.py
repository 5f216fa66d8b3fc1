"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from dual_bridge.cli import completion

Cdp = Annotated[
    str | None,
    typer.Option("--cdp", metavar="PORT|URL", help="The browser's debugging port. [default: 9222]"),
]
Sites = Annotated[
    str | None,
    typer.Option(
        "--sites",
        metavar="A,B",
        autocompletion=completion.sites,
        help="The site or API endpoint of each window. [default: qwen,chatgpt]",
    ),
]
Demo = Annotated[
    bool, typer.Option("--demo", help="Use mock sites and a browser of its own; no account.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON lines, and nothing else.")]
NoHistory = Annotated[bool, typer.Option("--no-history", help="Store nothing.")]


def _path(text: str) -> Path:
    """Path("") is the working folder, all of which an unset variable would send."""
    if not text:
        from dual_bridge.core.errors.files import EMPTY_PATH
        from dual_bridge.core.phrase import UsageError

        raise UsageError(EMPTY_PATH())
    return Path(text)


Files = Annotated[
    list[Path] | None,
    typer.Option(
        "--file",
        "-f",
        metavar="PATH",
        parser=_path,
        help="Send a file, a folder or a glob; may be repeated.",
    ),
]
Id = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="A conversation's ID, its start, or last.", autocompletion=completion.ids
    ),
]
Yes = Annotated[
    bool, typer.Option("--yes", help="Agree that answers pass from one provider to another.")
]


def _known_encoding(name: str | None) -> str | None:
    if name is not None:
        from dual_bridge.config.textfile import check_encoding

        check_encoding(name)
    return name


Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        callback=_known_encoding,
        help="The encoding of the files and of standard input. [default: detected]",
    ),
]
