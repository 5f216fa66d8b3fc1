"""The engine in a thread of its own: the one place where commands and events cross threads."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable

import trio

from dual_bridge.config.config import Config
from dual_bridge.core.commands import Command
from dual_bridge.core.events import Error, Event
from dual_bridge.engine.engine import open_engine
from dual_bridge.engine.hub import problem_of
from dual_bridge.engine.options import EngineOptions
from dual_bridge.engine.record import LAST_WRITE_S

CLOSE_S = LAST_WRITE_S + 3


class EngineThread:
    """`on_event` is called in the engine's thread, and must not block."""

    def __init__(
        self,
        config: Config,
        on_event: Callable[[Event], None],
        options: EngineOptions | None = None,
    ) -> None:
        self._config = config
        self._on_event = on_event
        self._options = options
        self._inbox: deque[Command | None] = deque()  # None closes
        self._token: trio.lowlevel.TrioToken | None = None
        self._mail = trio.Event()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def send(self, command: Command) -> None:
        """Never blocks. Commands sent before the engine is up wait for it, in order."""
        self._post(command)

    def close(self) -> None:
        """Wait until the open turns are ended and stored, and the tabs let go."""
        self._post(None)
        if self._thread.is_alive():
            self._thread.join(CLOSE_S)

    def _post(self, item: Command | None) -> None:
        self._inbox.append(item)
        if self._token:
            with contextlib.suppress(trio.RunFinishedError):
                self._token.run_sync_soon(lambda: self._mail.set())

    def _run(self) -> None:
        try:
            trio.run(self._serve)
        except Exception as error:
            self._on_event(Error(problem=problem_of(error)))

    async def _serve(self) -> None:
        self._token = trio.lowlevel.current_trio_token()
        async with open_engine(self._config, self._on_event, self._options) as engine:
            while True:
                self._mail = trio.Event()
                while self._inbox:
                    if (command := self._inbox.popleft()) is None:
                        return
                    engine.send(command)
                await self._mail.wait()
