"""The DevTools connection. The only module that knows the socket library.

Events and replies are handled synchronously, in the order of arrival: a stream's bytes depend
on it. One writer owns the socket, so cancelling a command cannot tear a frame.
"""

import contextlib
import itertools
import json
import logging
import math
from collections.abc import AsyncIterator, Callable, Generator, Iterator
from typing import Any, TypeVar

import trio
import trio_websocket

from dual_bridge.chrome.address import Address
from dual_bridge.core.limits import MAX_CDP_MESSAGE_BYTES

T = TypeVar("T")
Json = dict[str, Any]
CdpCommand = Generator[Json, Json, T]  # as PyCDP makes them
Handler = Callable[[Json], None]

COMMAND_S = 10.0
# Each read allocates this much and gives most of it back. Larger ones riddle the heap with holes.
_READ_BYTES = 16 * 1024
_invalid = logging.getLogger("bridge.invalid")


class CdpError(Exception):
    """The browser refused a command; or, in the subclasses, never answered."""


class CdpTimeout(CdpError):
    """The command may still run later."""


class CdpClosed(CdpError):
    pass


class Session:
    """The browser itself, or one attached tab."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self._connection = connection
        self._id = session_id
        self._handlers: dict[str, Handler] = {}
        self._observers: list[Callable[[str, Json], None]] = []
        self._waiting: dict[int, Callable[[Json | CdpError], None]] = {}
        self.closed = False
        self.on_dropped: Callable[[], None] = lambda: None  # a message was lost or mishandled

    def on(self, event: str, handler: Handler) -> None:
        self._handlers[event] = handler

    @contextlib.contextmanager
    def observing(self, observer: Callable[[str, Json], None]) -> Iterator[None]:
        """Show `observer` every event's name and parameters, besides the event's handler."""
        self._observers.append(observer)
        try:
            yield
        finally:
            self._observers.remove(observer)

    def post(
        self, command: CdpCommand[T], then: Callable[[T | CdpError], None] | None = None
    ) -> int:
        """Send without waiting. `then` gets the result in order with the events."""

        def parse(reply: Json | CdpError) -> None:
            if then:
                then(reply if isinstance(reply, CdpError) else _result(command, reply))

        if self.closed:
            parse(CdpClosed())
            return 0
        number = self._connection.write(next(command), self._id)
        if then:
            self._waiting[number] = parse
        return number

    async def call(self, command: CdpCommand[T], timeout: float = COMMAND_S) -> T:
        await trio.lowlevel.checkpoint_if_cancelled()
        results: list[T | CdpError] = []
        answered = trio.Event()

        def take(result: T | CdpError) -> None:
            results.append(result)
            answered.set()

        number = self.post(command, take)
        try:
            with trio.move_on_after(timeout):
                await answered.wait()
        finally:
            self._waiting.pop(number, None)
        result = results[0] if results else CdpTimeout()
        if isinstance(result, CdpError):
            raise result
        return result

    def receive(self, message: Json) -> None:
        if "id" not in message:
            if handler := self._handlers.get(message["method"]):
                handler(message.get("params", {}))
            for observer in self._observers:
                observer(message["method"], message.get("params", {}))
        elif reply_to := self._waiting.pop(message["id"], None):
            error = message.get("error")
            reply_to(CdpError(str(error)[:300]) if error else message.get("result", {}))

    def fail_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for reply_to in waiting.values():
            reply_to(CdpClosed())

    def close(self) -> None:
        self.closed = True
        self._connection.sessions.pop(self._id, None)
        self.fail_waiting()


def _result(command: CdpCommand[T], reply: Json) -> T | CdpError:
    try:
        command.send(reply)
    except StopIteration as finished:
        value: T = finished.value
        return value
    except CdpError as error:
        return error
    except (KeyError, ValueError, TypeError, AttributeError) as error:
        return CdpError(f"unreadable reply: {type(error).__name__}")
    raise AssertionError("a command yields once")


class Connection:
    def __init__(self, socket: trio_websocket.WebSocketConnection) -> None:
        self._socket = socket
        self._numbers = itertools.count(1)
        self._outbox, self._to_write = trio.open_memory_channel[str](math.inf)
        self.root = Session(self, None)
        self.sessions: dict[str | None, Session] = {None: self.root}
        self.lost = trio.Event()

    def session(self, session_id: str) -> Session:
        return self.sessions.setdefault(session_id, Session(self, session_id))

    def write(self, request: Json, session_id: str | None) -> int:
        number = next(self._numbers)
        addressed = {"sessionId": session_id} if session_id else {}
        self._outbox.send_nowait(json.dumps({"id": number, **addressed, **request}))
        return number

    async def _write_all(self) -> None:
        with contextlib.suppress(trio_websocket.ConnectionClosed):
            async for text in self._to_write:
                await self._socket.send_message(text)

    async def _read_all(self) -> None:
        try:
            with contextlib.suppress(trio_websocket.ConnectionClosed):
                while True:
                    self._dispatch(await self._socket.get_message())
        finally:
            self.lost.set()
            for session in list(self.sessions.values()):
                session.close()

    def _dispatch(self, text: str | bytes) -> None:
        session = None
        try:
            message = json.loads(text)
            if session := self.sessions.get(message.get("sessionId")):
                session.receive(message)
        except Exception:  # no one message may end the reader
            _invalid.exception("dropped a DevTools message")
            for each in [session] if session else list(self.sessions.values()):
                each.on_dropped()


async def _open_socket(
    nursery: trio.Nursery, stream: trio.SocketStream, address: Address, path: str
) -> trio_websocket.WebSocketConnection:
    secured: trio.SocketStream | trio.SSLStream[trio.SocketStream] = stream
    if address.secure:
        import ssl

        secured = trio.SSLStream(stream, ssl.create_default_context(), server_hostname=address.host)
    return await trio_websocket.wrap_client_stream(
        nursery,
        secured,
        str(address),
        path,
        message_queue_size=64,
        max_message_size=MAX_CDP_MESSAGE_BYTES,
        receive_buffer_size=_READ_BYTES,
    )


@contextlib.asynccontextmanager
async def open_connection(address: Address, path: str, timeout: float) -> AsyncIterator[Connection]:
    """Leaves with no closing handshake: a hung browser must not hold us."""
    deadline = trio.current_time() + timeout
    with trio.fail_at(deadline):
        stream = await trio.open_tcp_stream(address.host, address.port)
    with stream.socket:
        async with trio.open_nursery() as nursery:
            with trio.fail_at(deadline):
                connection = Connection(await _open_socket(nursery, stream, address, path))
            nursery.start_soon(connection._read_all)
            nursery.start_soon(connection._write_all)
            yield connection
            nursery.cancel_scope.cancel()
