"""z.ai's routes."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .wire import EditWire, PhaseWire


class Site(MockSite):
    name = "zai"
    title = "GLM"
    default_model = "glm-mock"
    login_path = "/auth"
    challenge_replaces_page = False
    captchas = 0  # so many sends wait for the person to pass a human check

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/__mock/captcha", self._captcha),
            Route("/api/v1/chats/new", self._create, methods=["POST"]),
            Route("/api/v2/chat/completions", self._complete, methods=["POST"]),
        ]

    async def _captcha(self, request: Request) -> Response:
        due, self.captchas = self.captchas > 0, max(0, self.captchas - 1)
        return JSONResponse(due)

    async def _create(self, request: Request) -> Response:
        await request.body()
        return JSONResponse({"id": self.new_conversation()})

    async def _complete(self, request: Request) -> Response:
        body = await request.json()
        wire = EditWire if self.options.transport == "old" else PhaseWire
        text = body["messages"][-1]["content"]
        return self.respond(self.begin(wire, turn_key(request), text, body["chat_id"]))
