"""The options that a turn's request asks for. Its model is in a header, which is never read."""

from urllib.parse import parse_qsl

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.values import at, parse_or_none, text_at


def options_in(request: Opened) -> Options:
    form = dict(parse_qsl(request.body.decode(errors="replace")))
    inner = parse_or_none(text_at(parse_or_none(form.get("f.req", "")), 1))
    return Options(temporary=at(inner, 45) == 1 if inner else None)
