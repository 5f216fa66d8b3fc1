"""DeepSeek's routes."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .uploads import upload_routes
from .wire import DeepSeekWire


class Site(MockSite):
    name = "deepseek"
    title = "DeepSeek"
    default_model = "deepseek-mock"
    chat_path = "/a/chat/s/"
    login_path = "/sign_in"

    def routes(self) -> list[BaseRoute]:
        return [
            *upload_routes(self.uploads),
            Route("/api/v0/chat_session/create", self._create, methods=["POST"]),
            Route("/api/v0/chat/completion", self._completion, methods=["POST"]),
        ]

    async def _create(self, request: Request) -> Response:
        await request.body()
        return JSONResponse({"id": self.new_conversation()})

    async def _completion(self, request: Request) -> Response:
        body = await request.json()
        text, conversation = body["prompt"], body["chat_session_id"]
        files = body.get("ref_file_ids", ())
        return self.respond(
            self.begin(DeepSeekWire, turn_key(request), text, conversation, files=files)
        )
