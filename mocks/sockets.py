"""A WebSocket that carries JSON, and whose peer may vanish at any moment."""

import contextlib
import json
from collections.abc import Awaitable, Callable
from typing import Any

import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

_GONE = (WebSocketDisconnect, RuntimeError, trio.BrokenResourceError, trio.ClosedResourceError)


class Socket:
    def __init__(self, websocket: WebSocket) -> None:
        self._websocket = websocket
        self._sending = trio.Lock()

    async def serve(self, on_message: Callable[[Any, trio.Nursery], Awaitable[None]]) -> None:
        """Run until the peer leaves; tasks started in the nursery end then too."""
        async with trio.open_nursery() as nursery:
            while (message := await self._websocket.receive())["type"] == "websocket.receive":
                await on_message(json.loads(message["text"]), nursery)
            nursery.cancel_scope.cancel()

    async def send(self, text: str) -> None:
        async with self._sending:
            with contextlib.suppress(*_GONE):
                await self._websocket.send_text(text)

    async def close(self) -> None:
        async with self._sending:
            with contextlib.suppress(*_GONE):
                await self._websocket.close(1011)
