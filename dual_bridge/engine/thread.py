"""The bridge in a thread of its own: the one place where commands and events cross threads."""

import contextlib
import threading
from collections import deque

import trio

from dual_bridge.config.config import Config
from dual_bridge.core.errors import window as errors
from dual_bridge.core.events import Error, Event
from dual_bridge.core.phrase import Problem
from dual_bridge.engine.bridge import Bridge, OnEvent, OpenChats, open_bridge
from dual_bridge.engine.command import Command
from dual_bridge.engine.errors import problem_of
from dual_bridge.engine.history import LAST_WRITE_S
from dual_bridge.engine.options import SessionOptions
from dual_bridge.engine.session import Session, open_session

CLOSE_S = LAST_WRITE_S + 3


class RemoteSession:
    """A session as another thread sees it. Every command is answered, whatever happens."""

    def __init__(self, thread: "BridgeThread", on_event: OnEvent, options: SessionOptions) -> None:
        self.session: Session  # once it is open; only for a command to another session
        self.options = options
        self.inbox: deque[Command | None] = deque()  # None closes
        self._thread = thread
        self._on_event = on_event
        self._lock = threading.Lock()
        self._unanswered: set[str] = set()
        self._failure: Problem | None = None
        self._started = False
        self._closed = threading.Event()

    def start(self) -> None:
        self._started = True
        self._thread.open(self)

    def send(self, command: Command) -> None:
        """Never blocks. Commands sent before the session is open wait for it, in order."""
        with self._lock:
            self._unanswered.add(command.id)
        self.inbox.append(command)
        self._thread.wake()
        self._refuse_unanswered()

    def close(self) -> None:
        """Wait until the open turns are ended, and the tabs let go."""
        self.inbox.append(None)
        self._thread.wake()
        if self._started:
            self._closed.wait(CLOSE_S)

    def beside(self, on_event: OnEvent, options: SessionOptions) -> "RemoteSession":
        """Another session of the same bridge."""
        return RemoteSession(self._thread, on_event, options)

    def deliver(self, event: Event) -> None:
        with self._lock:
            self._unanswered.discard(event.command_id or "")
        self._on_event(event)

    def ended(self, failure: Problem | None) -> None:
        if failure and not self._closed.is_set():
            self._failure = errors.ENGINE_ENDED(reason=failure.message)
            self._on_event(Error(problem=self._failure))
            self._refuse_unanswered()
        self._closed.set()

    def _refuse_unanswered(self) -> None:
        if problem := self._failure:
            with self._lock:
                unanswered, self._unanswered = self._unanswered, set()
            for command_id in unanswered:
                self._on_event(Error(problem=problem, command_id=command_id))


class BridgeThread(RemoteSession):
    """A bridge with its first session. `on_event` is called from any thread, and must not block."""

    def __init__(
        self,
        config: Config,
        on_event: OnEvent,
        options: SessionOptions | None = None,
        chats: OpenChats | None = None,
    ) -> None:
        super().__init__(self, on_event, options or SessionOptions())
        self._config, self._chats = config, chats
        self._to_open: deque[RemoteSession] = deque()
        self._token: trio.lowlevel.TrioToken | None = None
        self._bridge: Bridge | None = None
        self._worker = threading.Thread(target=self._run, name="bridge", daemon=True)

    def start(self) -> None:
        super().start()
        self._worker.start()

    def close(self) -> None:
        """Close every session, and wait until the last turns are stored."""
        self.inbox.append(None)
        self.wake()
        if self._worker.is_alive():
            self._worker.join(CLOSE_S)

    def open(self, remote: RemoteSession) -> None:
        self._to_open.append(remote)
        self.wake()
        if self._closed.is_set():
            remote.ended(self._failure or errors.INTERNAL_ERROR(kind="closed"))

    def wake(self) -> None:
        if self._token and self._bridge:
            with contextlib.suppress(trio.RunFinishedError):
                self._token.run_sync_soon(self._bridge.changes.announce)

    def _run(self) -> None:
        remotes: list[RemoteSession] = []
        failure = None
        try:
            trio.run(self._run_bridge, remotes)
        except BaseException as error:
            failure = problem_of(error)
        for remote in (self, *remotes, *self._to_open):
            remote.ended(failure)

    async def _run_bridge(self, remotes: list[RemoteSession]) -> None:
        self._token = trio.lowlevel.current_trio_token()
        async with (
            open_bridge(self._config, self.deliver, self._chats) as bridge,
            trio.open_nursery() as nursery,
        ):
            self._bridge = bridge
            while True:
                await bridge.changes.until(lambda: self._to_open)
                remotes.append(self._to_open.popleft())
                nursery.start_soon(self._serve, bridge, remotes[-1], nursery.cancel_scope)

    async def _serve(self, bridge: Bridge, remote: RemoteSession, all_: trio.CancelScope) -> None:
        async with (
            open_session(bridge, remote.options, remote.deliver) as remote.session,
            trio.open_nursery() as calls,
        ):
            while await bridge.changes.until(lambda: remote.inbox):
                if (command := remote.inbox.popleft()) is None:
                    break
                await calls.start(command.run, remote.session)
            calls.cancel_scope.cancel()
        if remote is self:
            all_.cancel()
        else:
            remote.ended(None)
