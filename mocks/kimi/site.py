"""Kimi's routes."""

import json

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .uploads import upload_routes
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
            *upload_routes(self.uploads),
        ]

    async def _chat(self, request: Request) -> Response:
        body = json.loads((await request.body())[5:])
        first, *others = body["message"]["blocks"]
        text, files = first["text"]["content"], [block["file"]["id"] for block in others]
        turn = self.begin(KimiWire, turn_key(request), text, body.get("chat_id"), files=files)
        return self.respond(turn)

    async def _cancel(self, request: Request) -> Response:
        self.stop((await request.json())["chat_id"])
        return JSONResponse({})
