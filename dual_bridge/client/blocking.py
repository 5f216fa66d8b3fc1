"""The Python API for plain code and notebooks."""

import atexit
import functools
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Concatenate, Generic, ParamSpec, Self, TypeVar

from dual_bridge.client.bridge import BridgeClient, config_for, open_client
from dual_bridge.client.results import Turn
from dual_bridge.client.session import SessionClient
from dual_bridge.client.stream import TurnStream
from dual_bridge.portal import Remote, result_of

C = TypeVar("C")
R = TypeVar("R")
P = ParamSpec("P")


class _Handle(Generic[C]):
    def __init__(self, remote: Remote[C]) -> None:
        self._remote = remote
        try:
            self._client = result_of(remote.entered)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop what still runs, and close the tabs that were opened for it."""
        atexit.unregister(self.close)
        result_of(self._remote.leave())

    def _call(self, call: Callable[[C], Awaitable[R]]) -> R:
        future = self._remote.start(call)
        try:
            return result_of(future)
        finally:
            future.cancel()  # after Ctrl+C, this stops its turns


def _blocking(
    method: Callable[Concatenate[C, P], Awaitable[R]],
) -> Callable[Concatenate[_Handle[C], P], R]:
    def call(self: _Handle[C], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._call(lambda client: method(client, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


def _turns_of(session: "Session", stream: TurnStream) -> Iterator[Turn]:
    try:
        while turn := session._call(lambda _client: stream.next()):
            yield turn
    except KeyboardInterrupt:
        session._remote.start(lambda _client: stream.stop())
        raise


def _iterating(
    method: Callable[Concatenate[SessionClient, P], TurnStream],
) -> Callable[Concatenate["Session", P], Iterator[Turn]]:
    def call(self: "Session", /, *args: P.args, **kwargs: P.kwargs) -> Iterator[Turn]:
        return _turns_of(self, method(self._client, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


class Session(_Handle[SessionClient]):
    """Some windows in one conversation, with a Stop of their own. Any thread may call it."""

    ask = _blocking(SessionClient.ask)
    stream = _iterating(SessionClient.stream)
    relay = _blocking(SessionClient.relay)
    discuss = _blocking(SessionClient.discuss)
    note = _blocking(SessionClient.note)
    run = _blocking(SessionClient.run)
    models = _blocking(SessionClient.models)
    stop = _blocking(SessionClient.stop)

    @property
    def conversation_id(self) -> str:
        return self._client.engine.conversation.id


def _opening(
    method: Callable[Concatenate[BridgeClient, P], AbstractAsyncContextManager[SessionClient]],
) -> Callable[Concatenate["Bridge", P], Session]:
    def call(self: "Bridge", /, *args: P.args, **kwargs: P.kwargs) -> Session:
        remote = Remote[SessionClient]()
        return Session(remote.hold_inside(self._remote, lambda c: method(c, *args, **kwargs)))

    functools.update_wrapper(call, method)
    return call


class Bridge(_Handle[BridgeClient]):
    """The connection to the browser, and the history. It runs in a thread of its own."""

    session = _opening(BridgeClient.session)
    compare = _blocking(BridgeClient.compare)
    stop = _blocking(BridgeClient.stop)
    conversations = _blocking(BridgeClient.conversations)
    turns = _blocking(BridgeClient.turns)
    search = _blocking(BridgeClient.search)


def connect(
    cdp: int | str | None = None, *, settings: Mapping[str, object] | None = None
) -> Bridge:
    """Open a bridge with the person's config.toml, changed by `settings`, by dotted key.

    `cdp` is the browser's debugging port or its URL. It is first used when a tab is needed.
    """
    bridge = Bridge(Remote[BridgeClient]().hold_in_thread(open_client(config_for(cdp, settings))))
    atexit.register(bridge.close)  # a notebook's last cell seldom does
    return bridge
