"""Claude's requests, on both its transports."""

from collections.abc import Sequence

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.claude.timeline import Timeline, TimelineReply, TimelineTurn
from dual_bridge.sites.claude.turn import ClaudeTurn
from dual_bridge.sites.decoder import Began, Opened, StreamId
from dual_bridge.sites.replies import ReceiptReply, Reply
from dual_bridge.wire.connect import gunzip, is_enveloped
from dual_bridge.wire.protobuf import Fields
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import list_at, parse_or_none, text_at

_CHAT = r"/api/organizations/[\w-]+/chat_conversations/[\w-]+"
_SERVICE = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService"
_SEND, _STOP = 2, 3
_UPLOADS, _TEXT_FILES = 4, 15  # of a send


class ClaudeDecoder(SiteDecoder[ClaudeTurn]):
    load_time_stream = f"{_SERVICE}/StreamTimeline"

    def __init__(self) -> None:
        super().__init__()
        self._timeline = Timeline(self.ledger)

    def routes(self) -> Sequence[Route]:
        return (
            (f"POST {_CHAT}/completion2?", lambda opened: self._ask(opened, "send")),
            (f"POST {_CHAT}/retry_completion2?", lambda opened: self._ask(opened, "regenerate")),
            (f"POST {_CHAT}/stop_response", self._stop),
            (f"POST {_SERVICE}/PerformAction", self._act),
            (f"POST {self.load_time_stream}", self._listen),
        )

    def new_turn(self) -> ClaudeTurn:
        return ClaudeTurn()

    def open_saved(self, stream: StreamId, body: bytes) -> None:
        if is_enveloped(body):
            self._timeline.joins_ended = True
            self.replies[stream] = TimelineReply(self._timeline)
        else:
            super().open_saved(stream, body)

    def _ask(self, opened: Opened, action: Action) -> Reply:
        turn = ClaudeTurn(opened.request.path.split("/")[-2])
        body = parse_or_none(opened.body)
        listed = (*list_at(body, "files"), *list_at(body, "attachments"))
        files = tuple(text_at(file, "file_name") for file in listed) if body else None
        return self.begin(turn, Began("", text_at(body, "prompt"), action, files=files))

    def _stop(self, opened: Opened) -> None:
        self.ledger.stop(self.ledger.in_conversation(opened.request.path.split("/")[-2]))

    def _listen(self, opened: Opened) -> Reply:
        for turn in self._timeline.turns():
            turn.listened = True
        return TimelineReply(self._timeline)

    def _act(self, opened: Opened) -> Reply | None:
        """Warming up, renaming and the like share this address, so an unread body is no send."""
        try:
            body = opened.body
            action = Fields(gunzip(body) if body.startswith(b"\x1f\x8b") else body)
            conversation, send = action.message(1).text(2), action.message(_SEND)
            turn, prompt = TimelineTurn(conversation, send.text(2)), send.text(3)
            files = [file.text(2) for file in send.messages(_UPLOADS)]
            files += [file.text(1) for file in send.messages(_TEXT_FILES)]
        except Unreadable:
            return None
        if _STOP in action:
            self.ledger.stop(self.ledger.in_conversation(conversation))
        if _SEND not in action:
            return None
        replies = self.replies.values()
        turn.listened = any(isinstance(r, TimelineReply) and r.readable for r in replies)
        kind: Action = "send" if prompt or files else "regenerate"
        self.ledger.begin(turn, Began("", prompt, kind, files=tuple(files)))
        return ReceiptReply(self.ledger, turn)


DECODER = ClaudeDecoder
