"""z.ai's requests. A turn's query holds the login token, so nothing here reads it."""

from collections.abc import Sequence
from typing import Any

from dual_bridge.sites.base import Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened
from dual_bridge.sites.replies import Reply
from dual_bridge.sites.zai.turn import ZaiTurn
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at


class ZaiDecoder(SiteDecoder[ZaiTurn]):
    def routes(self) -> Sequence[Route]:
        # Not /api/v1/chats/new: it has a new chat's prompt too, but asks for no answer.
        return (("POST /api(/v2)?/chat/completions", self._ask),)

    def new_turn(self) -> ZaiTurn:
        return ZaiTurn()

    def _ask(self, opened: Opened) -> Reply:
        request = parse_or_none(opened.body)
        content = at(request, "messages", -1, "content")
        prompt = (
            text_at(content)
            or "".join(text_at(part, "text") for part in list_at(content))
            or text_at(request, "signature_prompt")
        )
        turn = ZaiTurn(text_at(request, "chat_id"), text_at(request, "model"))
        return self.begin(turn, Began("", prompt, files=_files_in(request) if request else None))


def _files_in(request: Any) -> tuple[str, ...]:
    """The list may hold earlier messages' files too."""
    ours = ("", text_at(request, "current_user_message_id"))
    files = list_at(request, "files")
    return tuple(text_at(f, "name") for f in files if text_at(f, "ref_user_msg_id") in ours)


DECODER = ZaiDecoder
