"""The Python API for asyncio and trio."""

import functools
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import anyio

from dual_bridge.client.bridge import BridgeClient, config_for, open_client
from dual_bridge.client.results import Turn
from dual_bridge.client.session import SessionClient
from dual_bridge.client.stream import TurnStream
from dual_bridge.portal import Remote, result_of

C = TypeVar("C")
R = TypeVar("R")
P = ParamSpec("P")


async def _result(future: Future[R]) -> R:
    """Under asyncio or trio. Any number may wait at once."""
    unlimited = anyio.CapacityLimiter(math.inf)
    return await anyio.to_thread.run_sync(
        result_of, future, abandon_on_cancel=True, limiter=unlimited
    )


class _Handle(Generic[C]):
    def __init__(self, remote: Remote[C], client: C) -> None:
        self._remote, self._client = remote, client

    async def _call(self, call: Callable[[C], Awaitable[R]]) -> R:
        await anyio.lowlevel.checkpoint_if_cancelled()  # no yield, or a later Stop could pass it
        future = self._remote.start(call)
        try:
            return await _result(future)
        finally:
            future.cancel()  # after a cancellation, this stops its turns


def _awaitable(
    method: Callable[Concatenate[C, P], Awaitable[R]],
) -> Callable[Concatenate[_Handle[C], P], Coroutine[Any, Any, R]]:
    async def call(self: _Handle[C], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await self._call(lambda client: method(client, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


async def _turns_of(session: "AsyncSession", stream: TurnStream) -> AsyncIterator[Turn]:
    cancelled = anyio.get_cancelled_exc_class()
    try:
        while turn := await session._call(lambda _client: stream.next()):
            yield turn
    except (cancelled, KeyboardInterrupt):
        session._remote.start(lambda _client: stream.stop())
        raise


def _iterating(
    method: Callable[Concatenate[SessionClient, P], TurnStream],
) -> Callable[Concatenate["AsyncSession", P], AsyncIterator[Turn]]:
    def call(self: "AsyncSession", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[Turn]:
        return _turns_of(self, method(self._client, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


class AsyncSession(_Handle[SessionClient]):
    """Some windows in one conversation. Cancelling a call stops its turns."""

    ask = _awaitable(SessionClient.ask)
    stream = _iterating(SessionClient.stream)
    relay = _awaitable(SessionClient.relay)
    discuss = _awaitable(SessionClient.discuss)
    note = _awaitable(SessionClient.note)
    run = _awaitable(SessionClient.run)
    models = _awaitable(SessionClient.models)
    stop = _awaitable(SessionClient.stop)

    @property
    def conversation_id(self) -> str:
        return self._client.engine.conversation.id


@asynccontextmanager
async def _entered(remote: Remote[C]) -> AsyncIterator[C]:
    try:
        yield await _result(remote.entered)
    finally:
        with anyio.CancelScope(shield=True):
            await _result(remote.leave())


def _opening(
    method: Callable[Concatenate[BridgeClient, P], AbstractAsyncContextManager[SessionClient]],
) -> Callable[Concatenate["AsyncBridge", P], AbstractAsyncContextManager[AsyncSession]]:
    @asynccontextmanager
    async def call(
        self: "AsyncBridge", /, *args: P.args, **kwargs: P.kwargs
    ) -> AsyncIterator[AsyncSession]:
        remote = Remote[SessionClient]()
        remote.hold_inside(self._remote, lambda client: method(client, *args, **kwargs))
        async with _entered(remote) as client:
            yield AsyncSession(remote, client)

    functools.update_wrapper(call, method)
    return call


class AsyncBridge(_Handle[BridgeClient]):
    """The connection to the browser, and the history. It runs in a thread of its own."""

    session = _opening(BridgeClient.session)
    compare = _awaitable(BridgeClient.compare)
    stop = _awaitable(BridgeClient.stop)
    conversations = _awaitable(BridgeClient.conversations)
    turns = _awaitable(BridgeClient.turns)
    search = _awaitable(BridgeClient.search)


@asynccontextmanager
async def open_bridge(
    cdp: int | str | None = None, *, settings: Mapping[str, object] | None = None
) -> AsyncIterator[AsyncBridge]:
    """The twin of `connect` for `async with`."""
    remote = Remote[BridgeClient]().hold_in_thread(open_client(config_for(cdp, settings)))
    async with _entered(remote) as client:
        yield AsyncBridge(remote, client)
