"""The options that a turn's request asks for. Only a new chat's names its temporary mode."""

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.values import at, parse_or_none


def options_in(request: Opened) -> Options:
    incognito = at(parse_or_none(request.body), "0", "json", "incognito")
    return Options(temporary=incognito if isinstance(incognito, bool) else None)
