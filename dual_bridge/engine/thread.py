"""The bridge in a thread of its own, for a front end that sends commands and takes events."""

from concurrent.futures import Future, wait
from functools import cached_property, partial
from typing import Any

from dual_bridge.config.config import Config
from dual_bridge.core.errors.jobs import CLOSED
from dual_bridge.core.errors.window import ENGINE_ENDED
from dual_bridge.core.events import Error
from dual_bridge.core.phrase import Problem
from dual_bridge.engine.bridge import Bridge, OnEvent, OpenChats, open_bridge
from dual_bridge.engine.command import Command
from dual_bridge.engine.errors import problem_of
from dual_bridge.engine.history import LAST_WRITE_S
from dual_bridge.engine.options import SessionOptions
from dual_bridge.engine.session import Session, open_session
from dual_bridge.portal import Remote, is_closed

CLOSE_S = LAST_WRITE_S + 3


class RemoteSession:
    """A session as another thread sees it. Until it is closed, every command is answered."""

    def __init__(self, bridge: Remote[Bridge], on_event: OnEvent, options: SessionOptions) -> None:
        self._bridge, self._on_event = bridge, on_event
        self._open = partial(open_session, options=options, on_event=on_event)
        self._remote = Remote[Session]()
        self._remote.left.add_done_callback(partial(self._report, None))
        self._rests_on: list[Remote[Any]] = [self._remote, bridge]
        self._closed = False
        self._ending: list[Future[None]] = []  # what `close` waits for, once it is started

    @property
    def session(self) -> Session:
        """Once it is open; only for a command to another session."""
        return self._remote.entered.result(0)

    def start(self) -> None:
        self._ending.append(self._remote.hold_inside(self._bridge, self._open).left)

    def send(self, command: Command) -> None:
        """Never blocks. Commands sent before the session is open wait for it, in order."""
        self._remote.start(command.run).add_done_callback(partial(self._report, command.id))

    def close(self) -> None:
        """Wait until the open turns are ended, and the tabs let go."""
        self._closed = True
        self._remote.leave()
        wait(self._ending, CLOSE_S)

    def beside(self, on_event: OnEvent, options: SessionOptions) -> "RemoteSession":
        """Another session of the same bridge."""
        other = RemoteSession(self._bridge, on_event, options)
        other._rests_on += self._rests_on
        return other

    def _report(self, command_id: str | None, done: Future[Any]) -> None:
        error = done.exception()
        if command_id and error and not is_closed(error):
            self._on_event(Error(problem=problem_of(error), command_id=command_id))
        elif (error or not command_id) and (self._remote.failure or not self._closed):
            self._on_event(Error(problem=self._ended, command_id=command_id))

    @cached_property
    def _ended(self) -> Problem:
        failure = next((each.failure for each in self._rests_on if each.failure), None)
        return ENGINE_ENDED(reason=(problem_of(failure) if failure else CLOSED()).message)


class BridgeThread(RemoteSession):
    """A bridge with its first session. `on_event` is called from any thread, and must not block."""

    def __init__(
        self,
        config: Config,
        on_event: OnEvent,
        options: SessionOptions | None = None,
        chats: OpenChats | None = None,
    ) -> None:
        super().__init__(Remote(), on_event, options or SessionOptions())
        self._context = open_bridge(config, on_event, chats)

    def start(self) -> None:
        """Closing this session closes the bridge, and waits until the last turns are stored."""
        super().start()
        self._remote.left.add_done_callback(lambda _: self._bridge.leave())
        self._bridge.left.add_done_callback(self._bridge_left)
        self._ending.append(self._bridge.hold_in_thread(self._context).left)

    def _bridge_left(self, left: Future[None]) -> None:
        if self._closed and (failure := left.exception()):  # else the session has told of it
            self._on_event(Error(problem=problem_of(failure)))
