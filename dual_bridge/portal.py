"""Calls into the bridge's trio thread, from blocking code or from any event loop."""

import threading
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Generic, Self, TypeVar

import trio

from dual_bridge.core.errors import jobs as errors
from dual_bridge.core.phrase import UsageError

T = TypeVar("T")
R = TypeVar("R")

_WAKE_S = 0.2  # on Windows, Ctrl+C does not interrupt a wait


class Remote(Generic[T]):
    """A context manager that is held open under trio, and the calls on its value.

    No method blocks. Calls begin in the order in which they are made, once it is entered.
    Cancelling a call's future cancels the call, as leaving does.
    """

    def __init__(self) -> None:
        self.entered = Future[T]()
        self.left = Future[None]()
        self.failure: BaseException | None = None
        self._leaving = trio.Event()
        self._outermost: Remote[Any] = self  # which keeps the order of the thread's calls
        self._last_begun = trio.Event()
        self._last_begun.set()
        self._is_open = True
        self._lock = threading.Lock()
        self._unbegun: deque[Callable[[trio.Event, trio.Event], Awaitable[None]]] = deque()
        self._pending: set[Future[Any]] = set()
        self._token: trio.lowlevel.TrioToken | None = None
        self._calls: trio.Nursery | None = None

    def hold_in_thread(self, context: AbstractAsyncContextManager[T]) -> Self:
        def run() -> None:
            try:
                trio.run(self._hold, context)
            except BaseException as error:
                self._end(error)
            else:
                self._end(None)

        threading.Thread(target=run, name="bridge", daemon=True).start()
        return self

    def hold_inside(
        self, outer: "Remote[R]", opener: Callable[[R], AbstractAsyncContextManager[T]]
    ) -> Self:
        """In another one's thread, made from its value and left before it."""
        self._outermost = outer._outermost
        held = outer.start(lambda value: self._hold(opener(value)))
        held.add_done_callback(lambda _: self._end(held.exception()))
        return self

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

        def done(_: Future[R]) -> None:
            self._pending.discard(future)
            if future.cancelled():
                self._soon(scope.cancel)

        with self._lock:
            if self._is_open:
                self._pending.add(future)
                self._unbegun.append(run)
                self._soon(self._begin)
            else:
                future.set_exception(UsageError(errors.CLOSED()))
        future.add_done_callback(done)
        return future

    def leave(self) -> Future[None]:
        """The calls made so far still begin, so that a Stop just before it reaches the site."""
        with self._lock:
            self._is_open = False
        self._soon(self._leaving.set)
        return self.left

    def _soon(self, function: Callable[[], object]) -> None:
        with suppress(trio.RunFinishedError):
            if self._token:
                self._token.run_sync_soon(function)

    def _begin(self) -> None:
        if self._calls and self._unbegun:  # one, or it would pass a call on another of the thread
            begun = trio.Event()
            self._calls.start_soon(self._unbegun.popleft(), self._outermost._last_begun, begun)
            self._outermost._last_begun = begun

    async def _hold(self, context: AbstractAsyncContextManager[T]) -> None:
        self._token = trio.lowlevel.current_trio_token()
        async with context as value, trio.open_nursery() as calls:
            try:
                self._calls, is_open = calls, self._is_open
                for _ in range(len(self._unbegun)):
                    self._begin()
                self.entered.set_result(value)
                if is_open:
                    await self._leaving.wait()
                await self._outermost._last_begun.wait()
            finally:
                self._calls = None
                calls.cancel_scope.cancel()

    def _end(self, error: BaseException | None) -> None:
        """Nobody is left waiting. A failure goes to the entering, or else to the leaving."""
        with self._lock:
            self._is_open, self.failure = False, None if is_closed(error) else error
        for future in list(self._pending):
            with suppress(InvalidStateError):
                future.set_exception(UsageError(errors.CLOSED()))
        if not self.entered.done():
            self.entered.set_exception(error or UsageError(errors.CLOSED()))
            self.left.set_result(None)
        elif self.failure:
            self.left.set_exception(self.failure)
        else:
            self.left.set_result(None)


def is_closed(error: BaseException | None) -> bool:
    return isinstance(error, UsageError) and error.problem == errors.CLOSED()


def result_of(future: Future[R]) -> R:
    while not future.done():
        with suppress(TimeoutError, CancelledError):
            future.exception(_WAKE_S)
    return future.result()
