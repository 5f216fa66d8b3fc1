"""What `ask`, `relay` and `run` share: the engine without a screen, and Ctrl+C as Stop."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

import trio
import typer

from dual_bridge.cli.printer import Printer
from dual_bridge.config.config import Config
from dual_bridge.config.signals import ending_signals
from dual_bridge.core.commands import Command, StopGeneration
from dual_bridge.core.errors import prompt as errors
from dual_bridge.core.events import Accepted, Error, Event
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.engine.conversation import Move
from dual_bridge.engine.engine import Engine, open_engine
from dual_bridge.engine.options import EngineOptions
from dual_bridge.engine.window import Window
from dual_bridge.i18n import _

INTERRUPTED = 130

Work = Callable[["Headless"], Awaitable[bool]]


class Headless:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer
        self.engine: Engine
        self._replies: dict[str, Event | None] = {}

    def run(
        self,
        config: Config,
        options: EngineOptions,
        work: Work,
    ) -> None:
        """Do `work`, which says whether it got to its end, and exit with the contract's status."""
        raise typer.Exit(trio.run(self._run, config, options, work))

    async def command(self, command: Command) -> None:
        self._replies[command.id] = None
        self.engine.send(command)
        await self.until(lambda: self._replies[command.id])
        if isinstance(reply := self._replies.pop(command.id), Error):
            raise BridgeError(reply.problem)

    async def until(self, condition: Callable[[], object]) -> None:
        await self.engine.hub.until(condition)

    async def prepare(self, targets: Iterable[int], text: str, fresh: Iterable[int] = ()) -> bool:
        """Whether all targets can take `text`. If not, each gets a failed turn, and none a send."""
        windows = self.engine.windows.named(targets)
        problems = await self._problems(windows, text)
        if not problems:
            move = Move()
            for number in fresh:
                move.add(self.engine.windows[number], None)
            problems = {each.window.number: each.problem for each in await move.failures()}
        problems = problems or await self._problems(windows, text)
        if problems:
            other = errors.OTHER_NOT_READY(window=min(problems))
            for number in sorted({*problems, *(window.number for window in windows)}):
                self.engine.windows[number].submit(text, refused=problems.get(number, other))
        return not problems

    async def _problems(self, windows: list[Window], text: str) -> dict[int, Problem]:
        found = {}

        async def look(window: Window) -> None:
            if problem := await window.settled() or window.refusal(text):
                found[window.number] = problem

        async with trio.open_nursery() as nursery:
            for window in windows:
                nursery.start_soon(look, window)
        return found

    async def _run(self, config: Config, options: EngineOptions, work: Work) -> int:
        with trio.open_signal_receiver(*ending_signals()) as signals:
            async with open_engine(config, self._take, options) as self.engine:
                succeeded = await self._unless(partial(anext, signals), partial(self._work, work))
                if succeeded is None:
                    self.engine.send(StopGeneration())
                    self.printer.say(_("Stopped."))
                    return 1 if self.printer.reader_gone else INTERRUPTED
        return 0 if succeeded and self.printer.all_completed else 1

    async def _unless(
        self, interruption: Callable[[], Awaitable[object]], work: Callable[[], Awaitable[bool]]
    ) -> bool | None:
        result: bool | BridgeError | None = None

        async def watch() -> None:
            await interruption()
            nursery.cancel_scope.cancel()

        async def watch_the_reader() -> None:
            await self.until(lambda: self.printer.reader_gone)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            nursery.start_soon(watch_the_reader)
            try:
                result = await work()
            except BridgeError as error:
                result = error
            nursery.cancel_scope.cancel()
        if isinstance(result, BridgeError):
            raise result
        return result

    async def _work(self, work: Work) -> bool:
        succeeded = await work(self)
        for window in self.engine.windows.values():
            in_a_tab = not self.engine.windows.is_api(window.site)
            if in_a_tab and window.number in self.printer.written_to:
                self.printer.name_conversation(
                    window.number, window.site, await window.lasting_url()
                )
        return succeeded

    def _take(self, event: Event) -> None:
        if isinstance(event, Accepted | Error) and event.command_id in self._replies:
            self._replies[event.command_id] = event
        else:
            self.printer.show(event)
