"""The reply to a request: nothing but signs of life until the outcome, and then all of it."""

import itertools

import trio
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from dual_bridge.core.phrase import BridgeError
from dual_bridge.provider.job import Job
from dual_bridge.provider.provider import Provider
from dual_bridge.provider.verdict import Served
from dual_bridge.server.dialects.dialect import Dialect
from dual_bridge.server.failure import failure_of

_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
]


class Reply:
    """An ASGI application of its own, because a plain reply must also notice its caller leave."""

    def __init__(
        self, provider: Provider, dialect: Dialect, *, retry: bool, keep_alive_s: float
    ) -> None:
        self._provider = provider
        self._dialect = dialect
        self._transcript = dialect.request.transcript()
        self._retry = retry
        self._keep_alive_s = keep_alive_s

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(until_gone)
            try:
                async with self._provider.ask(self._transcript, retry=self._retry) as job:
                    if self._dialect.request.stream:
                        await self._stream(job, send)
                    else:
                        await self._plain(job, scope, receive, send)
            except BridgeError as error:
                await self._dialect.error_response(failure_of(error.problem))(scope, receive, send)
            nursery.cancel_scope.cancel()

    async def _plain(self, job: Job, scope: Scope, receive: Receive, send: Send) -> None:
        result = await job.wait()
        if not isinstance(result, Served):
            raise BridgeError(result)
        job.delivered = True
        await JSONResponse(self._dialect.body(result))(scope, receive, send)

    async def _stream(self, job: Job, send: Send) -> None:
        async def write(data: bytes, *, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": more})

        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        await write(self._dialect.opening())
        for beat in itertools.count(1):
            if job.result is not None:
                break
            await write(self._dialect.keep_alive(beat))
            with trio.move_on_after(self._keep_alive_s):
                await job.wait()

        result = await job.wait()
        if isinstance(result, Served):
            ending = self._dialect.ending(result)
            job.delivered = True
        else:
            ending = self._dialect.failing(failure_of(result))
        await write(ending, more=False)
