"""Kimi's requests."""

from collections.abc import Sequence
from typing import Any

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened
from dual_bridge.sites.kimi.turn import KimiTurn
from dual_bridge.sites.replies import Reply, ResumeReply
from dual_bridge.wire.connect import Envelopes, is_enveloped
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at

_SERVICE = r"POST /apiv2/kimi\.(gateway\.)?chat\.v1\.ChatService"


def _request(opened: Opened) -> Any:
    """A request for a stream is in an envelope; any other is plain JSON."""
    if not is_enveloped(opened.body):
        return parse_or_none(opened.body)
    try:
        return next((parse_or_none(payload) for _, payload in Envelopes().feed(opened.body)), None)
    except Unreadable:
        return None


def _chat(request: Any) -> str:
    return text_at(request, "chat_id") or text_at(request, "chatId")


class KimiDecoder(SiteDecoder[KimiTurn]):
    def routes(self) -> Sequence[Route]:
        return (
            (f"{_SERVICE}/Chat", self._ask),
            (f"{_SERVICE}/ContinueChat", self._continue),
            (f"{_SERVICE}/ResumeChat", self._resume),
            (f"{_SERVICE}/CancelChat", self._stop),
        )

    def new_turn(self) -> KimiTurn:
        return KimiTurn()

    def _ask(self, opened: Opened) -> Reply:
        request = _request(opened)
        blocks = list_at(request, "message", "blocks")
        prompt = "".join(text_at(block, "text", "content") for block in blocks)
        # To edit or regenerate, the page sends again a message that already has answers.
        action: Action = "edit" if list_at(request, "message", "children_message_ids") else "send"
        turn = KimiTurn(_chat(request), text_at(request, "options", "model"))
        files = tuple("" for block in blocks if at(block, "file"))
        return self.begin(turn, Began("", prompt, action, files=files if blocks else None))

    def _continue(self, opened: Opened) -> Reply:
        return self.begin(KimiTurn(_chat(_request(opened))), Began("", action="continue"))

    def _resume(self, opened: Opened) -> Reply | None:
        turn = self.ledger.in_conversation(_chat(_request(opened)))
        if turn is None or self.is_streaming(turn):
            return None
        return ResumeReply(self.ledger, turn, turn.resume)

    def _stop(self, opened: Opened) -> None:
        """The stream of a stopped answer may end as that of a finished one does."""
        self.ledger.stop(self.ledger.in_conversation(_chat(_request(opened))))


DECODER = KimiDecoder
