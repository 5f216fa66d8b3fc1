"""The options that a turn's request asks for."""

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at


def options_in(request: Opened) -> Options:
    body = parse_or_none(request.body)
    if not text_at(body, "model"):  # a guest's form
        return Options()
    return Options(
        model=text_at(body, "model"),
        effort=text_at(body, "thinking_effort") or None,
        search="search" in list_at(body, "system_hints"),
        temporary=at(body, "history_and_training_disabled") is True,
    )
