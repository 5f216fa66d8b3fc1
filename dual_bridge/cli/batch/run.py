"""Running a batch: everything is checked first, then sent one prompt at a time."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import trio
import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from dual_bridge.chats.chat import Placement
from dual_bridge.cli.batch.items import Item, read_items
from dual_bridge.cli.batch.results import Line, Results, open_results
from dual_bridge.cli.headless import run_headless
from dual_bridge.cli.printer import Printer
from dual_bridge.cli.prompt_flags import PromptFlags
from dual_bridge.cli.request import options_of, read_context
from dual_bridge.client import targets
from dual_bridge.client.results import TurnError
from dual_bridge.client.session import SessionClient
from dual_bridge.config.config import Config
from dual_bridge.config.context import Context
from dual_bridge.config.fitting import fitted, limits_of
from dual_bridge.core import events
from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.notes.answer import LESSER_MODEL
from dual_bridge.core.phrase import BridgeError, Problem, UsageError
from dual_bridge.core.turn import Source, Turn, TurnState
from dual_bridge.engine import SessionOptions
from dual_bridge.i18n import _
from dual_bridge.store.owners import interrupted

_FOR_THE_PERSON = ("RATE_LIMITED", "HUMAN_CHECK", "LOGIN_REQUIRED", LESSER_MODEL.code)

Pending = list[tuple[Item, list[int]]]  # with the windows that have not had it


def run_batch(
    config: Config,
    file: Path,
    output: Path,
    to: str | None,
    flags: PromptFlags,
    pause_s: float,
    *,
    retry_failed: bool,
) -> NoReturn:
    if str(output) == "-" or (os.path.exists(output) and not os.path.isfile(output)):  # noqa: PTH110, PTH113
        raise UsageError(errors.OUTPUT_NOT_A_FILE(file=str(output)))
    every_site = targets.sites_of(config)
    sites = {window: every_site[window] for window in targets.windows_named(to, every_site)}
    options = SessionOptions(
        only=sites,
        placement=Placement(own_tab=True),
        options=options_of(flags, every_site),
        save_files=flags.save_files,
    )
    items, shared = read_items(file, flags.encoding), read_context(flags)
    _check(config, file, items, shared, sites)
    if flags.dry_run:
        pending = _pending(items, sites, Results(output), retry_failed)
        for item, windows in pending:
            length = len(item.prompt(item.context(shared)).text)
            where = ", ".join(sites[window] for window in windows)
            said = _("Line {line}: {characters} characters to {sites}.")
            print(said.format(line=item.line, characters=f"{length:,}", sites=where))
        print(_("Nothing was sent."))
        raise typer.Exit
    console = Console(stderr=True)
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with (
        open_results(output) as results,
        Progress(*columns, console=console, disable=not console.is_terminal) as progress,
    ):
        pending = _pending(items, sites, results, retry_failed)
        bar = progress.add_task("", total=len(items), completed=len(items) - len(pending))
        printer = _BatchPrinter(results)

        async def work(session: SessionClient, _printer: Printer) -> bool:
            for index, (item, windows) in enumerate(pending):
                await trio.sleep(pause_s if index else 0)
                printer.item = item
                try:
                    await session.ask(item.prompt(item.context(shared)), to=windows, new=True)
                except TurnError:
                    printer.halts = True
                if printer.halts:
                    printer.say(_halted(item))
                    return False
                progress.advance(bar)
            return _finished(results, output)

        if not pending:
            raise typer.Exit(0 if _finished(results, output) else 1)
        run_headless(config, options, printer, work)


def _check(
    config: Config, file: Path, items: Sequence[Item], shared: Context, sites: Mapping[int, str]
) -> None:
    chats, told = [limits_of(config, site) for site in set(sites.values())], shared.notes
    for item in items:
        try:
            prompt = item.prompt(context := item.context(shared))
            for result in (fitted(prompt, chat) for chat in chats):
                if isinstance(result, Problem):
                    raise BridgeError(result)
        except BridgeError as error:
            problem = errors.BAD_LINE(file=str(file), line=item.line, reason=error.message)
            raise UsageError(problem) from error
        for note in (each for each in context.notes if each not in told):
            Printer("json").say(note.message)


def _pending(
    items: Sequence[Item], sites: Mapping[int, str], results: Results, retry_failed: bool
) -> Pending:
    sent, pending = results.sent(retry_failed=retry_failed), []
    for item in items:
        windows = []
        for window, site in sites.items():
            sent[item.key, site] -= 1  # a site in two windows gets each prompt twice
            windows += [window] * (sent[item.key, site] < 0)
        pending += [(item, windows)] * bool(windows)
    return pending


def _halted(item: Item) -> str:
    return _(
        "The batch has halted at line {line}. Run it again to go on; "
        "--retry-failed also repeats what a site refused."
    ).format(line=item.line)


def _finished(results: Results, output: Path) -> bool:
    said = _("Every prompt has been sent. The results are in {file}.").format(file=output)
    if count := results.unfinished():
        said += " " + _("Not completed: {count}.").format(count=count)
    print(said, file=sys.stderr)
    return not count


class _BatchPrinter(Printer):
    """Results go to the file. A turn that never left has none, so the next run sends it."""

    def __init__(self, results: Results) -> None:
        super().__init__("json")
        self.item: Item
        self.halts = False
        self._results = results
        self._items: dict[str, Item] = {}

    def show(self, event: events.Event) -> None:
        turn = event.turn if isinstance(event, events.TurnEvent) else None
        if turn and turn.source is Source.USER_UI:
            self._items.setdefault(turn.id, self.item)
        try:
            if turn and isinstance(event, events.TurnChanged) and turn.state is TurnState.SENT:
                self._results.note_sending(self.line_of(interrupted(turn)))
            super().show(event)
        except BridgeError as error:  # no answer is worth asking for that cannot be kept
            super().show(events.Error(problem=error.problem))
            self.reader_gone = True

    def line_of(self, turn: Turn) -> Line:
        ids = {"conversation_id": turn.conversation_id, "turn_id": turn.id}
        return {**self._items[turn.id].fields, **super().line_of(turn), **ids}

    def name_of(self, turn: Turn) -> str:
        return _("Line {line} ({site})").format(line=self._items[turn.id].line, site=turn.site)

    def name_conversation(self, window: int, site: str, url: str | None) -> None:
        """There is one for each prompt, and the history has them."""

    def print_line(self, turn: Turn, more: dict[str, object]) -> None:
        codes = [each.code for each in (*turn.notes, turn.error) if each]
        self.halts |= turn.sent_at is None or any(code in _FOR_THE_PERSON for code in codes)
        if turn.sent_at is not None:
            self._results.add(self.line_of(turn) | more)
