"""Qwen's requests: turn, resume, stop and history."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from dual_bridge.sites.base import Route, SiteDecoder
from dual_bridge.sites.decoder import Began, HistorySeen, Opened
from dual_bridge.sites.qwen.history import exchanges, finished_text, shown_nodes
from dual_bridge.sites.qwen.turn import QwenTurn
from dual_bridge.sites.replies import DocumentReply, Reply, ResumeReply
from dual_bridge.wire.values import at, list_at, parse_or_none, text_at


class QwenDecoder(SiteDecoder[QwenTurn]):
    def routes(self) -> Sequence[Route]:
        return (
            ("POST /api/v2/chat/completions", self._ask),
            ("POST /api/v2/chat/completions/stop", self._stop),
            (r"GET /api/v2/chats/(?!(new|pinned|search|archived)$)[\w-]+", self._history),
        )

    def new_turn(self) -> QwenTurn:
        return QwenTurn()

    def _ask(self, opened: Opened) -> Reply | None:
        query, body = dict(parse_qsl(opened.request.query)), parse_or_none(opened.body)
        conversation = query.get("chat_id") or text_at(body, "chat_id")
        if "response_id" in query and not at(body, "messages"):
            return self._resume(conversation, query["response_id"])
        message = at(body, "messages", -1)
        parts = [text_at(part, "text") for part in list_at(message, "content")]
        prompt = text_at(message, "content") or "".join(parts)
        guest = at(body, "chat_mode") == "guest"
        turn = QwenTurn(conversation, text_at(body, "model"))
        match at(message, "user_action"):
            case "edit":
                return self.begin(turn, Began("", prompt, "edit", guest))
            case "retry" | "regenerate":
                return self.begin(turn, Began("", prompt, "regenerate", guest))
        files = tuple(text_at(file, "name") for file in list_at(message, "files"))
        return self.begin(turn, Began("", prompt, "send", guest, files if message else None))

    def _turn_of(self, conversation: str, response: str) -> QwenTurn | None:
        for turn in self.ledger.newest_first():
            if response in turn.ids():
                return turn
        if response in self.ledger.ended_ids:
            return None
        found = self.ledger.in_conversation(conversation)
        return found if found and not (response and found.response) else None

    def _resume(self, conversation: str, response: str) -> Reply | None:
        turn = self._turn_of(conversation, response)
        if response in self.ledger.ended_ids or (turn and response in turn.others):
            return None
        turn = turn or QwenTurn(conversation, joined=True)
        turn.response = turn.response or response
        self.drop_replies(turn)
        return ResumeReply(self.ledger, turn, turn.resume)

    def _stop(self, opened: Opened) -> None:
        body = parse_or_none(opened.body)
        self.ledger.stop(self._turn_of(text_at(body, "chat_id"), text_at(body, "response_id")))

    def _history(self, opened: Opened) -> Reply:
        conversation = opened.request.path.rpartition("/")[2]
        older_page = bool(dict(parse_qsl(opened.request.query)).get("cursor"))

        def use(reply: Any) -> None:
            if older_page or not isinstance(at(reply, "data", "chat"), dict):
                return
            nodes = shown_nodes(at(reply, "data"))
            self._recover(nodes)
            self.ledger.updates.append(HistorySeen(conversation, exchanges(nodes)))

        return DocumentReply(use)

    def _recover(self, nodes: list[Any]) -> None:
        """The answer of a turn whose stream broke may show in the history alone."""
        for turn in self.ledger.newest_first():
            node = next((n for n in nodes if at(n, "id") == turn.response), None)
            if at(node, "done") is True and finished_text(node) and not self.is_streaming(turn):
                turn.finish_with(finished_text(node))
                self.ledger.report(turn)


DECODER = QwenDecoder
