"""Kimi's routes."""

import json

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .wire import KimiWire

_SERVICE = "/apiv2/kimi.gateway.chat.v1.ChatService"


class Site(MockSite):
    name = "kimi"
    title = "Kimi"
    default_model = "kimi-mock"
    chat_path = "/chat/"

    def routes(self) -> list[BaseRoute]:
        return [
            Route(f"{_SERVICE}/Chat", self._chat, methods=["POST"]),
            Route(f"{_SERVICE}/CancelChat", self._cancel, methods=["POST"]),
        ]

    async def _chat(self, request: Request) -> Response:
        body = json.loads((await request.body())[5:])
        text = body["message"]["blocks"][0]["text"]["content"]
        return self.respond(self.begin(KimiWire, turn_key(request), text, body.get("chat_id")))

    async def _cancel(self, request: Request) -> Response:
        self.stop((await request.json())["chat_id"])
        return JSONResponse({})
