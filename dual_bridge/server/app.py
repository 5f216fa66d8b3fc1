"""The routes."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from dual_bridge.config.settings import ServeSettings
from dual_bridge.core.errors import serve as errors
from dual_bridge.engine import problem_of
from dual_bridge.provider.provider import Provider
from dual_bridge.server.dialects import ROUTES, dialect_at
from dual_bridge.server.dialects.dialect import Dialect
from dual_bridge.server.failure import Failure, failure_of
from dual_bridge.server.models import Models
from dual_bridge.server.reply import Reply
from dual_bridge.server.request import Request


class _Endpoint:
    def __init__(
        self, dialect: type[Dialect], provider: Provider, models: Models, settings: ServeSettings
    ) -> None:
        self._dialect = dialect
        self._provider = provider
        self._models = models
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http, settings = HttpRequest(scope, receive), self._settings
        body = await http.body()
        dialect = self._dialect(
            Request(body, self._models, ignore_sampling=settings.ignore_sampling)
        )
        dialect.read()
        # OpenAI's and Anthropic's SDKs number their attempts.
        retry = http.headers.get("x-stainless-retry-count", "0") != "0"
        reply = Reply(self._provider, dialect, retry=retry, keep_alive_s=settings.keep_alive_s)
        await reply(scope, receive, send)


async def _on_error(request: HttpRequest, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Failure(error.status_code, errors.NO_SUCH_ROUTE(), dict(error.headers or {}))
    failure = error if isinstance(error, Failure) else failure_of(problem_of(error))
    return dialect_at(request.scope["path"]).error_response(failure)


def build_app(provider: Provider, models: Models, settings: ServeSettings) -> Starlette:
    async def list_models(request: HttpRequest) -> Response:
        return JSONResponse({"object": "list", "data": [models.entry(m) for m in models.sites]})

    async def one_model(request: HttpRequest) -> Response:
        return JSONResponse(models.entry(request.path_params["model"]))

    return Starlette(
        routes=[
            Route("/v1/models", list_models),
            Route("/v1/models/{model:path}", one_model),
            *(
                Route(path, _Endpoint(dialect, provider, models, settings), methods=["POST"])
                for path, dialect in ROUTES.items()
            ),
        ],
        exception_handlers={Failure: _on_error, HTTPException: _on_error, Exception: _on_error},
    )
