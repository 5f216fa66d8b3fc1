"""Calls into the bridge's trio thread, from blocking code or from any event loop."""

import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Generic, TypeVar

import trio

from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import UsageError

T = TypeVar("T")
R = TypeVar("R")

_WAKE_S = 0.2  # on Windows, Ctrl+C does not interrupt a wait


class Remote(Generic[T]):
    """A context manager that is held open under trio, and the calls on its value.

    No method blocks. Calls begin in the order in which they are made. Cancelling a call's future
    cancels the call, as leaving does.
    """

    def __init__(self, context: AbstractAsyncContextManager[T]) -> None:
        self.entered = Future[T]()
        self.left = Future[None]()
        self._context = context
        self._leaving = trio.Event()
        self._outermost: Remote[Any] = self  # which keeps the order of the thread's calls
        self._last_begun = trio.Event()
        self._last_begun.set()
        self._is_open = True
        self._lock = threading.Lock()
        self._pending: set[Future[Any]] = set()
        self._token: trio.lowlevel.TrioToken | None = None
        self._calls: trio.Nursery

    def run_in_thread(self) -> "Remote[T]":
        threading.Thread(target=trio.run, args=[self._hold], name="bridge", daemon=True).start()
        return self

    def inside(self, opener: Callable[[T], AbstractAsyncContextManager[R]]) -> "Remote[R]":
        """Another one in the same thread, made from this one's value and left before it."""
        inner = Remote(opener(self.entered.result()))
        inner._outermost = self._outermost
        self.start(lambda _value: inner._hold()).add_done_callback(lambda _: inner._end(None))
        return inner

    def start(self, call: Callable[[T], Awaitable[R]]) -> Future[R]:
        future, scope = Future[R](), trio.CancelScope()

        async def run(previous: trio.Event, begun: trio.Event) -> None:
            # Trio shuffles new tasks, so a Stop could otherwise run before its send.
            with trio.CancelScope(shield=True):
                await previous.wait()
            begun.set()
            with scope, suppress(InvalidStateError):  # then its caller has cancelled it
                try:
                    await trio.lowlevel.checkpoint_if_cancelled()
                    future.set_result(await call(self.entered.result()))
                except Exception as error:
                    future.set_exception(error)

        def begin() -> None:
            if not self._leaving.is_set():
                begun = trio.Event()
                self._calls.start_soon(run, self._outermost._last_begun, begun)
                self._outermost._last_begun = begun

        def done(_: Future[R]) -> None:
            self._pending.discard(future)
            if future.cancelled():
                self._soon(scope.cancel)

        with self._lock:
            if not self._is_open:
                raise UsageError(errors.CLOSED())
            self._pending.add(future)
            self._soon(begin)
        future.add_done_callback(done)
        return future

    def start_if_open(self, call: Callable[[T], Awaitable[object]]) -> None:
        with suppress(UsageError):
            self.start(call)

    def leave(self) -> Future[None]:
        with self._lock:
            self._is_open = False
        self._soon(self._leaving.set)
        return self.left

    def _soon(self, function: Callable[[], object]) -> None:
        with suppress(trio.RunFinishedError):
            if self._token:
                self._token.run_sync_soon(function)

    async def _hold(self) -> None:
        self._token, failure = trio.lowlevel.current_trio_token(), None
        try:
            async with self._context as value, trio.open_nursery() as self._calls:
                try:
                    self.entered.set_result(value)
                    if self._is_open:
                        await self._leaving.wait()
                finally:
                    self._leaving.set()
                    self._calls.cancel_scope.cancel()
        except Exception as error:
            failure = error
        finally:
            self._end(failure)

    def _end(self, failure: Exception | None) -> None:
        """Nobody is left waiting. A failure goes to the entering, or else to the leaving."""
        with self._lock:
            self._is_open = False
        was_entered = self.entered.done()
        for future in (self.entered, *list(self._pending)):
            with suppress(InvalidStateError):
                future.set_exception(failure or UsageError(errors.CLOSED()))
        with suppress(InvalidStateError):
            self.left.set_exception(failure) if failure and was_entered else self.left.set_result(
                None
            )


def result_of(future: Future[R]) -> R:
    while not future.done():
        with suppress(TimeoutError, CancelledError):
            future.exception(_WAKE_S)
    return future.result()
