"""What the sending commands share: a session without a screen, and Ctrl+C as Stop."""

from collections.abc import Awaitable, Callable
from functools import partial

import trio
import typer

from dual_bridge.cli.printer import Printer
from dual_bridge.config.config import Config
from dual_bridge.config.signals import ending_signals
from dual_bridge.core.notes import window as notes
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine import NotSent, Session, SessionOptions, open_bridge, open_session
from dual_bridge.i18n import _

INTERRUPTED = 130

Work = Callable[[Session], Awaitable[bool]]  # it says whether it got to its end


def run_headless(config: Config, options: SessionOptions, printer: Printer, work: Work) -> None:
    """Do `work`, and exit with the contract's status."""
    raise typer.Exit(trio.run(_run, config, options, printer, work))


async def _run(config: Config, options: SessionOptions, printer: Printer, work: Work) -> int:
    with trio.open_signal_receiver(*ending_signals()) as signals:
        async with (
            open_bridge(config, printer.show) as bridge,
            open_session(bridge, options, printer.show) as session,
        ):
            ends = (partial(anext, signals), partial(session.until, lambda: printer.reader_gone))
            succeeded = await _unless(ends, partial(_work, session, printer, work))
            if succeeded is None:
                await _stop(session, printer)
                return 1 if printer.reader_gone else INTERRUPTED
    return 0 if succeeded and printer.all_completed else 1


async def _unless(
    interruptions: tuple[Callable[[], Awaitable[object]], ...], work: Callable[[], Awaitable[bool]]
) -> bool | None:
    result: bool | BridgeError | None = None

    async def watch(interruption: Callable[[], Awaitable[object]]) -> None:
        await interruption()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for interruption in interruptions:
            nursery.start_soon(watch, interruption)
        try:
            result = await work()
        except BridgeError as error:  # raised below, since the nursery would wrap it in a group
            result = error
        nursery.cancel_scope.cancel()
    if isinstance(result, BridgeError):
        raise result
    return result


async def _work(session: Session, printer: Printer, work: Work) -> bool:
    try:
        succeeded = await work(session)
    except NotSent:  # its failed turns are printed
        succeeded = False
    for window in session.windows.values():
        if window.is_tab and window.number in printer.written_to:
            printer.name_conversation(window.number, window.site, await window.lasting_url())
    return succeeded


async def _stop(session: Session, printer: Printer) -> None:
    session.stop()
    titles = [session.windows[number].status.title for number in await session.stopped()]
    for text in [notes.STOP_NOT_PRESSED(site=title).message for title in titles] or [_("Stopped.")]:
        printer.say(text)
