"""`dual-bridge decode`: what a saved reply of a site says, with no browser."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from dual_bridge.cli.options import Encoding, Json

app = typer.Typer()

_MAX_SAVED_BYTES = 512 * 1024 * 1024
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


@app.command()
def decode(
    file: Annotated[
        str,
        typer.Argument(metavar="FILE", help="A response body or WebSocket log; - reads a pipe."),
    ],
    site: Annotated[
        str, typer.Option("--site", metavar="NAME", help="The site it came from, such as qwen.")
    ],
    status: Annotated[
        int | None,
        typer.Option(
            "--status", metavar="HTTP_CODE", min=100, max=599, help="Its status, if not 200."
        ),
    ] = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Print the answer that a site's saved reply holds; of several turns, the last."""
    from dual_bridge.core.errors import answer as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.plain import printable
    from dual_bridge.core.turn import TurnState, contract_line
    from dual_bridge.sites.registry import new_decoder, site_names
    from dual_bridge.sites.replay import replay

    name = site.strip().lower()
    decoder = new_decoder(name)
    if decoder is None:
        raise UsageError(errors.NOT_DECODABLE(site=site, sites=", ".join(site_names())))
    outcome = replay(decoder, _read(file, encoding), status)
    if as_json:
        print(json.dumps(contract_line(outcome, window=1, site=name, iteration=0)))
    else:
        if outcome.text:
            print(printable(outcome.text) if sys.stdout.isatty() else outcome.text)
        remarks = [note.message for note in outcome.notes]
        if error := outcome.error:
            remarks.append(f"{outcome.state}: {error.code}: {error.message}")
        elif outcome.state is not TurnState.COMPLETED:
            remarks.append(outcome.state)
        for remark in remarks:
            print(printable(remark), file=sys.stderr)
    raise typer.Exit(0 if outcome.state is TurnState.COMPLETED else 1)


def _read(file: str, encoding: str | None) -> bytes:
    """The bytes as the site sent them. A shell or an editor may have saved them as UTF-16."""
    from dual_bridge.config.textfile import decode_text, read_bytes
    from dual_bridge.core.errors import config as errors
    from dual_bridge.core.phrase import UsageError

    if file != "-":
        saved = read_bytes(Path(file), max_bytes=_MAX_SAVED_BYTES)
    elif len(saved := sys.stdin.buffer.read(_MAX_SAVED_BYTES + 1)) > _MAX_SAVED_BYTES:
        raise UsageError(errors.FILE_TOO_LARGE(file=file, limit=f"{_MAX_SAVED_BYTES:,}"))
    if encoding:
        return decode_text(saved, file, encoding).encode()
    if saved.startswith(_WIDE_MARKS):
        with suppress(UsageError):  # then it is not text, and the decoder will say so
            return decode_text(saved, file).encode()
    return saved
