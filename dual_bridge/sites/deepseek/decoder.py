"""DeepSeek's requests."""

from collections.abc import Sequence

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened
from dual_bridge.sites.deepseek.turn import DeepSeekTurn
from dual_bridge.sites.replies import Reply, ResumeReply
from dual_bridge.wire.values import int_at, list_at, parse_or_none, text_at


def _conversation(opened: Opened) -> str:
    return text_at(parse_or_none(opened.body), "chat_session_id")


class DeepSeekDecoder(SiteDecoder[DeepSeekTurn]):
    def routes(self) -> Sequence[Route]:
        return (
            ("POST /api/v0/chat/completion", lambda o: self._ask(o, "send")),
            ("POST /api/v0/chat/edit_message", lambda o: self._ask(o, "edit")),
            ("POST /api/v0/chat/regenerate", lambda o: self._ask(o, "regenerate")),
            ("POST /api/v0/chat/continue", lambda o: self._ask(o, "continue")),
            ("POST /api/v0/chat/resume_stream", self._resume),
            ("POST /api/v0/chat/stop_stream", self._stop),
        )

    def new_turn(self) -> DeepSeekTurn:
        return DeepSeekTurn()

    def _ask(self, opened: Opened, action: Action) -> Reply:
        body = parse_or_none(opened.body)
        files = ("",) * len(list_at(body, "ref_file_ids")) if body else None
        began = Began("", text_at(body, "prompt"), action, files=files)
        return self.begin(DeepSeekTurn(_conversation(opened)), began)

    def _resume(self, opened: Opened) -> Reply | None:
        conversation = _conversation(opened)
        message = int_at(parse_or_none(opened.body), "message_id")
        found = self.ledger.in_conversation(conversation)
        if not found and f"{conversation}/{message or ''}" in self.ledger.ended_ids:
            return None
        turn = found or DeepSeekTurn(conversation)
        self.drop_replies(turn)
        return ResumeReply(self.ledger, turn, turn.resume)

    def _stop(self, opened: Opened) -> None:
        self.ledger.stop(self.ledger.in_conversation(_conversation(opened)))


DECODER = DeepSeekDecoder
