"""HTTP responses that are written piece by piece, and can break off."""

import zlib
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

import trio
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .script import Cut, Http
from .wire import new_id

Write: TypeAlias = Callable[[Sequence[bytes]], Awaitable[None]]


def whole(response: Http) -> Response:
    headers = {"content-type": response.content_type, **response.headers}
    return Response(response.body, response.status, headers)


async def _until_disconnected(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Silence(Response):
    """Not even headers, until the page gives up."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await _until_disconnected(receive)


class Stream(Response):
    def __init__(
        self,
        source: Callable[[Write], Awaitable[Cut | None]],
        content_type: str,
        until_read: Callable[[str, int], Awaitable[None]],
        *,
        gzip: bool = False,
    ) -> None:
        self._source = source
        self._until_read = until_read
        self._id = new_id()
        self._written = 0
        self._packer = zlib.compressobj(wbits=31) if gzip else None
        self.raw_headers = [
            (b"content-type", content_type.encode()),
            (b"x-mock-stream", self._id.encode()),
            (b"cache-control", b"no-store"),
            (b"x-content-type-options", b"nosniff"),  # or the browser holds back the first bytes
            *([(b"content-encoding", b"gzip")] if gzip else []),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(frames: Sequence[bytes]) -> None:
            data = b"".join(frames)
            self._written += len(data)
            if self._packer:
                data = self._packer.compress(data) + self._packer.flush(zlib.Z_SYNC_FLUSH)
            await send({"type": "http.response.body", "body": data, "more_body": True})

        async def end_with_the_reader(reading: trio.CancelScope) -> None:
            await _until_disconnected(receive)
            reading.cancel()

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        async with trio.open_nursery() as nursery:
            nursery.start_soon(end_with_the_reader, nursery.cancel_scope)
            cut = await self._source(write)
            if cut and not cut.clean and self._written:
                # A browser discards what its page has not read when the connection breaks.
                await self._until_read(self._id, self._written)
            nursery.cancel_scope.cancel()
            # When the body is left unfinished, the server drops the connection.
            if cut is None or cut.clean:
                rest = self._packer.flush() if self._packer else b""
                with trio.CancelScope(shield=True, deadline=trio.current_time() + 5):
                    await send({"type": "http.response.body", "body": rest})
