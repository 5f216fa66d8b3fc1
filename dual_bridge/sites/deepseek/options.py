"""The options that a turn's request asks for."""

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.values import at, parse_or_none


def options_in(request: Opened) -> Options:
    body = parse_or_none(request.body)
    thinking, search = at(body, "thinking_enabled"), at(body, "search_enabled")
    return Options(
        effort=("thinking" if thinking else "off") if isinstance(thinking, bool) else None,
        search=search if isinstance(search, bool) else None,
    )
