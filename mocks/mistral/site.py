"""Le Chat's routes. A first turn is two requests: one has the prompt, the other the answer."""

from functools import cached_property

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .wire import MistralWire


class Site(MockSite):
    name = "mistral"
    title = "Le Chat"
    default_model = "mistral-mock"
    home_path = "/chat"
    chat_path = "/chat/"

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/api/trpc/message.newChat", self._new_chat, methods=["POST"]),
            Route("/api/chat", self._chat, methods=["POST"]),
        ]

    @cached_property
    def _first_prompts(self) -> dict[str, str]:
        return {}

    async def _new_chat(self, request: Request) -> Response:
        body, chat = await request.json(), self.new_conversation()
        self._first_prompts[chat] = body["0"]["json"]["content"][0]["text"]
        return JSONResponse([{"result": {"data": {"json": {"chatId": chat}}}}])

    async def _chat(self, request: Request) -> Response:
        body = await request.json()
        chat, is_first = body["chatId"], body["mode"] == "start"
        text = self._first_prompts.pop(chat) if is_first else body["messageInput"][0]["text"]
        return self.respond(self.begin(MistralWire, turn_key(request), text, chat))
