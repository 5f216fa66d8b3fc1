"""The options that a turn's request asks for."""

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.values import at, parse_or_none, text_at


def options_in(request: Opened) -> Options:
    body = parse_or_none(request.body)
    message = at(body, "messages", -1)
    kind = text_at(message, "chat_type")
    return Options(
        model=text_at(body, "model") or None,
        effort=text_at(message, "feature_config", "thinking_mode") or None,
        search=kind == "search" if kind else None,
        # No recording shows a temporary chat's mode, so no other one counts against it.
        temporary=at(body, "chat_mode") == "local" or None,
    )
