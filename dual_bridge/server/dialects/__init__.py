"""A codec per API that callers speak."""

from dual_bridge.server.dialects.chat_completions import ChatCompletions
from dual_bridge.server.dialects.dialect import Dialect
from dual_bridge.server.dialects.messages import Messages
from dual_bridge.server.dialects.responses import Responses

ROUTES: dict[str, type[Dialect]] = {
    "/v1/chat/completions": ChatCompletions,
    "/v1/responses": Responses,
    "/v1/messages": Messages,
}


def dialect_at(path: str) -> type[Dialect]:
    """Whose error shape a request to this path gets."""
    return next((each for route, each in ROUTES.items() if path.startswith(route)), ChatCompletions)
