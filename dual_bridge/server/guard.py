"""What every request passes first: its Host, Origin, token and size."""

import hmac

import trio
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dual_bridge.config.settings import ServeSettings
from dual_bridge.core.errors import serve as errors
from dual_bridge.server.dialects import dialect_at
from dual_bridge.server.failure import Failure

_DISCARD_S = 2


class Guard:
    def __init__(self, app: ASGIApp, *, token: str, port: int, settings: ServeSettings) -> None:
        self._app = app
        self._token = token.encode()
        self._port = port
        self._max_body_bytes = settings.max_body_bytes
        self._hosts = {"127.0.0.1", "localhost", *settings.allowed_hosts}
        self._origins = settings.allowed_origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        failure = self._check(Headers(scope=scope))
        body, more = bytearray(), True
        while more and not failure:
            message = await receive()
            if message["type"] != "http.request":
                return None
            body += message["body"]
            more = message.get("more_body", False)
            if len(body) > self._max_body_bytes:
                failure = self._too_large()
        if failure:
            return await _refuse(failure, scope, receive, send, more=more)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check(self, headers: Headers) -> Failure | None:
        # A web page can reach loopback under a name of its own (DNS rebinding), or by a form.
        host = headers.get("host", "").lower()
        if self._hosts.isdisjoint((host, host.removesuffix(f":{self._port}"))):
            return Failure(403, errors.FOREIGN_HOST(port=self._port))
        if "origin" in headers and headers["origin"] not in self._origins:
            return Failure(403, errors.BROWSER_ORIGIN())
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = (token if scheme.lower() == "bearer" else "", headers.get("x-api-key", ""))
        if not any(hmac.compare_digest(t.strip().encode("latin-1"), self._token) for t in given):
            return Failure(401, errors.WRONG_TOKEN(), {"www-authenticate": "Bearer"})
        length = headers.get("content-length", "")
        return (
            self._too_large() if length.isdigit() and int(length) > self._max_body_bytes else None
        )

    def _too_large(self) -> Failure:
        return Failure(413, errors.BODY_TOO_LARGE(limit=self._max_body_bytes))


async def _refuse(
    failure: Failure, scope: Scope, receive: Receive, send: Send, *, more: bool
) -> None:
    """A client that is cut off while it still writes sees a dropped connection, and resends."""
    written = trio.Event()

    async def discard() -> None:
        while (message := await receive())["type"] == "http.request":
            if not message.get("more_body"):
                written.set()
        written.set()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(discard)
        if more:
            with trio.move_on_after(_DISCARD_S):
                await written.wait()
        await dialect_at(scope["path"]).error_response(failure)(scope, receive, send)
        nursery.cancel_scope.cancel()
