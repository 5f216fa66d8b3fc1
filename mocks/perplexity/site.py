"""Perplexity's routes."""

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ..site import MockSite, turn_key
from .wire import AskTextWire, WorkflowWire


class Site(MockSite):
    name = "perplexity"
    title = "Perplexity"
    default_model = "perplexity-mock"
    chat_path = "/search/"

    def routes(self) -> list[BaseRoute]:
        return [
            Route("/rest/sse/perplexity_ask", self._ask, methods=["POST"]),
            Route("/rest/sse/perplexity_terminate", self._terminate, methods=["POST"]),
        ]

    async def _ask(self, request: Request) -> Response:
        body = await request.json()
        blocks = body["params"]["supported_block_use_cases"]
        wire = WorkflowWire if "workflow_steps" in blocks else AskTextWire
        thread = self._thread_of(body["params"].get("last_backend_uuid"))
        return self.respond(self.begin(wire, turn_key(request), body["query_str"], thread))

    async def _terminate(self, request: Request) -> Response:
        self.stop(self._thread_of((await request.json())["entry_uuid"]))
        return JSONResponse({"status": "completed"})

    def _thread_of(self, entry: str | None) -> str | None:
        """A request names an earlier turn, never its thread."""
        return next((t.prompt.conversation for t in self.turns.values() if t.id == entry), None)
