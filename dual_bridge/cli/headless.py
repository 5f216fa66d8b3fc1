"""What the sending commands share: a session without a screen, and Ctrl+C as Stop."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import trio
import typer

from dual_bridge.cli.printer import Printer, Style
from dual_bridge.client.bridge import open_client
from dual_bridge.client.results import TurnError
from dual_bridge.client.session import SessionClient
from dual_bridge.config.config import Config
from dual_bridge.config.signals import INTERRUPTED, ending_signals
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine import Session, SessionOptions
from dual_bridge.i18n import _

Work = Callable[[SessionClient, Printer], Awaitable[bool]]  # it says whether it got to its end


@dataclass(frozen=True)
class Command:
    """All that a command is to do, in a form that another process can take over."""

    config: Config
    options: SessionOptions
    style: Style
    work: Work

    def run(self) -> NoReturn:
        run_headless(self.config, self.options, Printer(self.style), self.work)


def run_headless(config: Config, options: SessionOptions, printer: Printer, work: Work) -> NoReturn:
    """Do `work`, and exit with the contract's status."""
    raise typer.Exit(trio.run(_run, config, options, printer, work))


async def _run(config: Config, options: SessionOptions, printer: Printer, work: Work) -> int:
    with trio.open_signal_receiver(*ending_signals()) as signals:
        async with (
            open_client(config, printer.show) as bridge,
            bridge.open(options, printer.show) as session,
        ):
            unread = partial(session.engine.until, lambda: printer.reader_gone)
            ends = (partial(anext, signals), unread)
            succeeded = await unless(ends, session.stop_now, partial(_work, session, printer, work))
            if succeeded is None:
                await _say_stopped(session.engine, printer)
                return 1 if printer.reader_gone else INTERRUPTED
    return 0 if succeeded and printer.all_completed else 1


async def unless(
    interruptions: tuple[Callable[[], Awaitable[object]], ...],
    stop: Callable[[], None],
    work: Callable[[], Awaitable[bool]],
) -> bool | None:
    """The result of `work`; None if an interruption came first, and `stop` was called."""
    result: bool | BridgeError | None = None
    interrupted = trio.Event()

    async def watch(interruption: Callable[[], Awaitable[object]]) -> None:
        await interruption()
        interrupted.set()
        stop()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for interruption in interruptions:
            nursery.start_soon(watch, interruption)
        try:
            result = await work()
        except BridgeError as error:  # raised below, since the nursery would wrap it in a group
            result = error
        nursery.cancel_scope.cancel()
    if interrupted.is_set():
        return None
    if isinstance(result, BridgeError):
        raise result
    return result


async def _work(session: SessionClient, printer: Printer, work: Work) -> bool:
    try:
        succeeded = await work(session, printer)
    except TurnError:  # its failed turns are printed
        succeeded = False
    for window, url in (await session.addresses()).items():
        if window in printer.written_to:
            printer.name_conversation(window, session.sites[window], url)
    return succeeded


async def _say_stopped(session: Session, printer: Printer) -> None:
    titles = [session.windows[number].status.title for number in await session.stopped()]
    for text in [notes.STOP_NOT_PRESSED(site=title).message for title in titles] or [_("Stopped.")]:
        printer.say(text)
