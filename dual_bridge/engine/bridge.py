"""The bridge: what all sessions of a process share."""

import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, TypeVar

import trio

from dual_bridge.chrome.changes import Changes
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.save import save_settings
from dual_bridge.core.events import Error, Event
from dual_bridge.core.phrase import Problem
from dual_bridge.engine.errors import problem_of
from dual_bridge.engine.history import HistoryWriter
from dual_bridge.store.history import History

if TYPE_CHECKING:
    from dual_bridge.chats.source import ChatSource

T = TypeVar("T")

log = logging.getLogger("bridge")

OnEvent = Callable[[Event], None]  # called for every event, in order; it must not block
OpenChats = Callable[[Config], AbstractAsyncContextManager["ChatSource"]]


class Bridge:
    """Owns the chats' source (with the browser connection), the history writer and the settings."""

    def __init__(self, config: Config, on_event: OnEvent | None) -> None:
        self.config = config
        self.history = HistoryWriter(History.of(config), self._report)
        self.changes = Changes()  # announced whenever anything in any session has changed
        self.on_settings: list[Callable[[], None]] = []
        self.chats: ChatSource
        self.nursery: trio.Nursery  # windows run here, so that they can move between sessions
        self._on_event = on_event
        self._unsaved: dict[str, object] = {}
        self._saving = trio.StrictFIFOLock()

    async def read(self, query: Callable[[History], T]) -> T:
        """Query the history in a thread, once all that waits is written."""
        return await self.history.read(query)

    def change_settings(self, changes: Mapping[str, object]) -> None:
        """They hold at once, and are saved afterwards, since another bridge may hold the file."""
        self.config = with_changes(self.config, changes)
        if not self.config.demo:
            self._unsaved.update(changes)
            self.nursery.start_soon(self.save_settings)
        self.chats.reconfigure(self.config)
        for notify in self.on_settings:
            notify()

    async def save_settings(self) -> None:
        """Return once every change is in the file, or its failure is reported."""
        async with self._saving:
            changes, self._unsaved = self._unsaved, {}
            try:
                if changes:
                    await trio.to_thread.run_sync(save_settings, self.config, changes)
            except Exception as error:
                self._report(problem_of(error))  # they still hold for this run

    def deliver(self, on_event: OnEvent | None, event: Event) -> None:
        """Give a front end an event. A fault of the front end's stays there."""
        if isinstance(event, Error):
            log.error("%s", event.problem.code)
        try:
            if on_event:
                on_event(event)
        except Exception:
            log.exception("the front end failed on %s", type(event).__name__)
        self.changes.announce()

    def _report(self, problem: Problem) -> None:
        self.deliver(self._on_event, Error(problem=problem))


@asynccontextmanager
async def open_bridge(
    config: Config, on_event: OnEvent | None = None, chats: OpenChats | None = None
) -> AsyncIterator[Bridge]:
    """`on_event` gets the errors that belong to no session. `chats` replaces tabs and APIs."""
    if chats is None:
        from dual_bridge.chats.source import open_chats  # slow to import

        chats = open_chats
    bridge = Bridge(config, on_event)
    failure: Exception | None = None  # kept out of the nurseries, which would wrap it in groups
    async with (
        bridge.history.running(),
        chats(config) as bridge.chats,
        trio.open_nursery() as bridge.nursery,
    ):
        try:
            yield bridge
        except Exception as error:
            failure = error
        await bridge.save_settings()
        bridge.nursery.cancel_scope.cancel()
    if failure:
        raise failure
