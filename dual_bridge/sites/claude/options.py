"""The options that a turn's request asks for. Only a new chat's names its temporary mode."""

from dual_bridge.core.prompt import Options
from dual_bridge.sites.decoder import Opened
from dual_bridge.wire.protobuf import Fields
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, parse_or_none, text_at


def options_in(request: Opened) -> Options:
    if body := parse_or_none(request.body):
        temporary = at(body, "create_conversation_params", "is_temporary")
        return Options(
            model=text_at(body, "model") or None,
            effort=text_at(body, "effort") or None,
            temporary=temporary if isinstance(temporary, bool) else None,
        )
    try:
        send = Fields(request.body).message(2)
        return Options(
            model=send.message(7).text(2) or None, temporary=bool(send.number(10)) or None
        )
    except Unreadable:
        return Options()
