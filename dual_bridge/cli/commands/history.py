"""`dual-bridge history`: list, show, search, export and delete stored conversations."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dual_bridge.cli import completion
from dual_bridge.cli.help import WholeSummaries
from dual_bridge.cli.options import Id, Json

if TYPE_CHECKING:
    from dual_bridge.store.history import History
    from dual_bridge.store.records import Conversation

app = typer.Typer()
group = typer.Typer(
    cls=WholeSummaries,
    no_args_is_help=True,
    help="Find, read, export and delete past conversations.",
)
app.add_typer(group, name="history")

Limit = Annotated[int, typer.Option("--limit", metavar="N", min=0, help="At most N; 0 for all.")]
Sure = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


class Format(StrEnum):
    MD = "md"
    MARKDOWN = "markdown"
    JSON = "json"
    HTML = "html"


@contextmanager
def _history() -> Iterator["History"]:
    from dual_bridge.cli.startup import configured
    from dual_bridge.store.history import History

    with configured() as config, History.of(config) as history:
        yield history


def _say(text: str, *, aside: bool = False) -> None:
    from dual_bridge.core.plain import printable

    print(printable(text), file=sys.stderr if aside else sys.stdout)


def _at_most(limit: int) -> int:
    return limit if 0 < limit < sys.maxsize else sys.maxsize - 1


def _print_json(value: object) -> None:
    from dual_bridge.core.plain import safe_json

    print(safe_json(value))


@group.command("list")
def list_conversations(
    limit: Limit = 0,
    starred: Annotated[bool, typer.Option("--starred", help="Only the starred ones.")] = False,
    json: Json = False,
) -> None:
    """List conversations, the last used first."""
    from dual_bridge.i18n import _
    from dual_bridge.store.export.data import conversation_data
    from dual_bridge.store.export.plain import listing

    with _history() as history:
        conversations = (history.starred if starred else history.conversations)(_at_most(limit))
    if json:
        for conversation in conversations:
            _print_json(conversation_data(conversation))
    elif conversations:
        _say(listing(conversations))
    else:
        _say(_("None is starred.") if starred else _("The history is empty."), aside=True)


@group.command()
def show(id: Id, json: Json = False) -> None:
    """Print a conversation; with --json, a line per turn."""
    from dual_bridge.store.export.data import turn_data
    from dual_bridge.store.export.plain import as_text

    with _history() as history:
        transcript = history.transcript(id)
    if json:
        for turn in transcript.turns:
            _print_json(turn_data(turn))
    else:
        _say(as_text(transcript))


# A query may start with a dash, so there is no short option to mistake it for.
@group.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Plain text, in any case.")],
    limit: Limit = 50,
    json: Json = False,
) -> None:
    """Find turns with all the words: exact phrases first, then the newest."""
    from dual_bridge.config.textfile import decode_argument
    from dual_bridge.core.errors import history as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.i18n import _
    from dual_bridge.store.export.data import hit_data
    from dual_bridge.store.export.plain import hit_line

    with _history() as history:
        if not "".join(query).strip():
            raise UsageError(errors.EMPTY_QUERY())
        hits = history.search(decode_argument(" ".join(query), "QUERY"), _at_most(limit) + 1)
    marked = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for hit in hits[: limit or None]:
        if json:
            _print_json(hit_data(hit))
        else:
            before, match, after = hit_line(hit)
            typer.echo(before + (typer.style(match, reverse=True) if marked else match) + after)
    if not hits:
        _say(_("Nothing found."), aside=True)
    elif 0 < limit < len(hits):
        _say(_("There are more matches; --limit 0 shows all."), aside=True)


@group.command()
def export(
    id: Id,
    format: Annotated[
        Format | None,
        typer.Option(
            "--format",
            metavar="md|json|html",
            case_sensitive=False,
            help="The format. [default: by FILE's ending, or md]",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Where to. [default: standard output]"),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Write a conversation as Markdown, JSON or an HTML page."""
    from dual_bridge.cli.startup import configured
    from dual_bridge.config.atomic import write_private
    from dual_bridge.core.errors import history as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.core.plain import printable
    from dual_bridge.i18n import _
    from dual_bridge.store.export import format_named, render
    from dual_bridge.store.history import History

    name = format or ("json" if json else output.suffix if output else "")
    with configured() as config, History.of(config) as history:
        text = render(history.transcript(id), format_named(name), config.title_of)
        if output is None or str(output) == "-":
            sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
            return
        if history.owns(output):
            raise UsageError(errors.EXPORT_OVER_HISTORY(file=str(output)))
        write_private(output, text)
    _say(_("Wrote {file}.").format(file=output), aside=True)


@group.command()
def rename(
    id: Id,
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="Its new title.")],
    json: Json = False,
) -> None:
    """Give a conversation a name of your own."""
    from dual_bridge.config.textfile import decode_argument

    with _history() as history:
        _report_changed(history.rename(id, decode_argument(" ".join(name), "NAME")), json)


@group.command()
def star(
    id: Id,
    remove: Annotated[bool, typer.Option("--remove", help="Take the star off.")] = False,
    json: Json = False,
) -> None:
    """Star a conversation, which also exempts it from history.keep_days."""
    with _history() as history:
        _report_changed(history.star(id, not remove), json)


def _report_changed(conversation: "Conversation", json: bool) -> None:
    from dual_bridge.store.export.data import conversation_data
    from dual_bridge.store.export.plain import listing

    _print_json(conversation_data(conversation)) if json else _say(listing([conversation]))


@group.command()
def delete(
    ids: Annotated[
        list[str],
        typer.Argument(
            metavar="ID...", help="IDs, or their starts.", autocompletion=completion.ids
        ),
    ],
    yes: Sure = False,
    json: Json = False,
) -> None:
    """Erase conversations from the history. The sites keep their own copies."""
    from dual_bridge.i18n import _
    from dual_bridge.store.export.plain import listing

    with _history() as history:
        if not yes and sys.stdin.isatty():  # a mistyped start of an ID may fit another
            _say(listing([history.conversation(id) for id in ids]), aside=True)
            _confirm(_("Delete for good?"))
        deleted = history.delete(*ids)
    if json:
        _print_json({"deleted": len(deleted), "ids": [each.id for each in deleted]})
    else:
        _report_deleted(len(deleted))


@group.command()
def clear(yes: Sure = False, json: Json = False) -> None:
    """Erase the whole history."""
    from dual_bridge.i18n import _

    with _history() as history:
        if not yes:
            _confirm(_("Delete every conversation for good?"))
        count = history.clear()
    if json:
        _print_json({"deleted": count})
    else:
        _report_deleted(count)


def _confirm(question: str) -> None:
    from dual_bridge.cli.question import agrees
    from dual_bridge.core.errors import history as errors
    from dual_bridge.core.phrase import UsageError
    from dual_bridge.i18n import _

    if (agreed := agrees(question)) is None:
        raise UsageError(errors.UNCONFIRMED())
    if not agreed:
        _say(_("Nothing was deleted."), aside=True)
        raise typer.Exit(1)


def _report_deleted(count: int) -> None:
    from dual_bridge.i18n import ngettext

    wording = ngettext("Deleted {count} conversation.", "Deleted {count} conversations.", count)
    _say(wording.format(count=count))
