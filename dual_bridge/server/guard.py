"""What every request passes first: its Host, Origin, token and size."""

import hmac

import trio
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dual_bridge.core.errors import serve as errors
from dual_bridge.server.failure import Failure

_DISCARD_S = 2


class Guard:
    def __init__(self, app: ASGIApp, *, token: str, port: int, max_body_bytes: int) -> None:
        self._app = app
        self._token = token.encode()
        self._port = port
        self._max_body_bytes = max_body_bytes
        names = ("127.0.0.1", "localhost")
        self._hosts = {*names, *(f"{name}:{port}" for name in names)}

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
        if headers.get("host", "").lower() not in self._hosts:
            return Failure(403, errors.FOREIGN_HOST(port=self._port))
        if "origin" in headers:
            return Failure(403, errors.BROWSER_ORIGIN())
        scheme, _, token = headers.get("authorization", "").partition(" ")
        right = hmac.compare_digest(token.strip().encode("latin-1"), self._token)
        if scheme.lower() != "bearer" or not right:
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
        await failure.response()(scope, receive, send)
        nursery.cancel_scope.cancel()
