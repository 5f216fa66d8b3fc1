"""ChatGPT's requests and its shared WebSocket, each matched to its turn."""

from collections import deque
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from dual_bridge.sites.base import Route, SiteDecoder
from dual_bridge.sites.chatgpt import history
from dual_bridge.sites.chatgpt.topic import messages_in
from dual_bridge.sites.chatgpt.turn import ChatGptTurn, unnamed_topic
from dual_bridge.sites.decoder import (
    Began,
    Closed,
    FrameIn,
    FrameOut,
    HistorySeen,
    Opened,
    StreamId,
    Traffic,
    Update,
)
from dual_bridge.sites.ledger import guarded
from dual_bridge.sites.replies import DocumentReply, Reply, ResumeReply
from dual_bridge.wire.values import at, int_at, list_at, parse_or_none, text_at

_BACKEND = "/backend-(api|anon|alt)"
_ID_CHARS = 36
_MAX_EARLY = 2_000


def _updated(content: Any) -> list[Any]:
    return [at(content, "message"), *list_at(content, "messages")]


class ChatGptDecoder(SiteDecoder[ChatGptTurn]):
    def __init__(self) -> None:
        super().__init__()
        # Socket messages can overtake the hand-off that says whose they are.
        self._early: deque[tuple[StreamId, Any]] = deque(maxlen=_MAX_EARLY)

    def routes(self) -> Sequence[Route]:
        return (
            (f"POST {_BACKEND}(/f)?/conversation", self._ask),
            (f"POST {_BACKEND}(/f)?/conversation/resume", self._resume),
            (f"POST {_BACKEND}(/f)?/stop_conversation", self._stop),
            ("POST /unauth-mweb/conversation/updates", self._ask_as_guest),
            (rf"GET {_BACKEND}/conversations?/(?!(init|search)$)[\w-]+", self._history),
        )

    def new_turn(self) -> ChatGptTurn:
        return ChatGptTurn()

    def is_frame(self, value: Any) -> bool:
        first = at(value, 0)
        return isinstance(first, dict) or at(value, "type") in ("message", "conversation-update")

    def feed(self, stream: StreamId, item: Traffic) -> list[Update]:
        self.take(stream, item)
        if self._early and not self._awaits_topic():
            early, self._early = self._early, deque(maxlen=_MAX_EARLY)
            for socket, message in early:
                self._read_message(socket, message)
        return self.ledger.take_updates()

    def socket(self, stream: StreamId, item: FrameIn | FrameOut | Closed) -> None:
        if isinstance(item, FrameIn):
            # A damaged frame needs no care here: the next item's parent will be missing.
            for message in messages_in(parse_or_none(item.payload)):
                self._read_message(stream, message)
        elif isinstance(item, Closed):
            for turn in self.ledger.newest_first():
                if turn.socket == stream:
                    self._leave_socket(turn)

    def _ask(self, opened: Opened) -> Reply:
        body = parse_or_none(opened.body)
        asked = [m for m in list_at(body, "messages") if at(m, "author", "role") in ("user", None)]
        message = at(asked, -1)
        turn = ChatGptTurn(text_at(body, "conversation_id"), text_at(message, "id"))
        prompt, guest = history.prompt_text(message), "-anon/" in opened.request.path
        if at(body, "action") == "variant":
            turn.prompt_id = ""  # the history already holds an answer to that prompt
            return self.begin(turn, Began("", prompt, "regenerate", guest))
        if at(body, "action") == "continue":
            return self.begin(turn, Began("", "", "continue", guest))
        files = tuple(text_at(file, "name") for file in list_at(message, "metadata", "attachments"))
        return self.begin(turn, Began("", prompt, "send", guest, files if message else None))

    def _ask_as_guest(self, opened: Opened) -> Reply:
        form = dict(parse_qsl(opened.body.decode(errors="replace")))
        prompt = form.get("prompt", "").replace("\r\n", "\n")  # a form sends CRLF
        return self.begin(ChatGptTurn(), Began("", prompt, guest=True))

    def _resume(self, opened: Opened) -> Reply | None:
        body = parse_or_none(opened.body)
        conversation, offset = text_at(body, "conversation_id"), int_at(body, "offset")
        found = self.ledger.in_conversation(conversation)
        if not found and conversation in self.ledger.ended_ids:
            return None
        turn = found or ChatGptTurn(conversation)
        self.drop_replies(turn)
        return ResumeReply(self.ledger, turn, lambda: turn.resume(offset))

    def _stop(self, opened: Opened) -> None:
        conversation = text_at(parse_or_none(opened.body), "conversation_id")
        self.ledger.stop(self.ledger.in_conversation(conversation))

    def _history(self, opened: Opened) -> Reply:
        conversation = opened.request.path.rpartition("/")[2]

        def use(reply: Any) -> None:
            if at(reply, "mapping") is None and at(reply, "messages") is None:
                return
            rounds = history.rounds(reply)
            # Where a resume fails, the page finds the answer here.
            for turn in self.ledger.newest_first():
                told = [t for prompt, t in rounds if at(prompt, "id") == turn.prompt_id != ""]
                if told and not self.is_streaming(turn):
                    self._take_whole(turn, told[0])
            for turn in self.ledger.ended:
                for prompt, told in rounds:
                    if at(prompt, "id") == turn.prompt_id != "":
                        self._take_report(turn, told)
            self.ledger.updates.append(HistorySeen(conversation, history.exchanges(rounds)))

        return DocumentReply(use)

    def _take_whole(self, turn: ChatGptTurn, told: list[Any]) -> None:
        with guarded(turn):
            turn.take_whole(told)
        if turn.outcome:
            self.ledger.report(turn)

    def _take_report(self, turn: ChatGptTurn, later: list[Any]) -> None:
        with guarded(turn):
            turn.take_report(later)
        self.ledger.report(turn)

    def _awaits_topic(self) -> bool:
        return any(
            not (turn.exchange or turn.topic_ids) and self.is_streaming(turn)
            for turn in self.ledger.open.values()
        )

    def _read_message(self, socket: StreamId, message: Any) -> None:
        inner = message.get("payload") if at(message, "type") == "message" else message
        if type(inner) is not dict:
            return
        kind, payload = inner.get("type"), inner.get("payload")
        if kind == "conversation-turn-stream":
            self._read_item(socket, message, payload if type(payload) is dict else {})
            return
        conversation = text_at(payload, "conversation_id")
        turn = self.ledger.in_conversation(conversation)
        last = next((t for t in self.ledger.ended if t.conversation == conversation), None)
        if kind == "conversation-update" and last:
            self._take_report(last, _updated(at(payload, "update_content")))
        if kind == "conversation-update" and self.reads_saved and not turn:
            self._read_lone_update(conversation, at(payload, "update_content"))
        if not turn or turn.conversation != conversation or self.is_streaming(turn):
            return
        if kind == "conversation-update":
            self._read_update(turn, at(payload, "update_content"))
        elif kind == "conversation-turn-complete" and not turn.socket:
            self.ledger.report(turn, broken=True)

    def _read_lone_update(self, conversation: str, content: Any) -> None:
        """A saved log may hold nothing else of its turn."""
        if conversation not in self.ledger.ended_ids:
            turn = ChatGptTurn(conversation)
            with guarded(turn):
                turn.take_whole(_updated(content))
            if turn.outcome:
                self.ledger.report(self.ledger.begin(turn))

    def _read_update(self, turn: ChatGptTurn, content: Any) -> None:
        """It may be about an earlier answer, so it must name this turn or one of its messages."""
        told = turn.told()
        names = {turn.exchange, turn.prompt_id, *(text_at(m, "id") for m in told)} - {""}
        ours = [
            message
            for message in _updated(content)
            if text_at(message, "id") in names
            or text_at(message, "metadata", "turn_exchange_id") in names
            or text_at(message, "metadata", "parent_id") in names
        ]
        if ours:
            self._take_whole(turn, told + ours)

    def _read_item(self, socket: StreamId, message: Any, item: dict[str, Any]) -> None:
        topic = text_at(message, "topic_id")
        if not (turn := self._owner(topic)):
            conversation = text_at(item, "conversation_id")
            if topic in self.ledger.ended_ids or topic[-_ID_CHARS:] in self.ledger.ended_ids:
                return
            if self._awaits_topic():
                self._early.append((socket, message))
                return
            turn = self.ledger.in_conversation(conversation)
            if not turn or turn.topic_ids or turn.exchange or turn.conversation != conversation:
                stopped = unnamed_topic(conversation) in self.ledger.ended_ids
                if at(item, "type") != "stream-item" or stopped:
                    return
                turn = self.ledger.begin(ChatGptTurn(conversation))
            turn.topic_ids.add(topic)
        turn.socket = socket
        with guarded(turn):
            turn.read_item(item)
        if item.get("type") == "done":
            self._leave_socket(turn)
        else:
            self.ledger.report(turn)

    def _owner(self, topic: str) -> ChatGptTurn | None:
        for turn in reversed(self.ledger.open.values()):
            if topic in turn.topic_ids:
                return turn
        amendable = [turn for turn in self.ledger.ended if turn.topic and turn.is_amendable]
        for turn in (*self.ledger.newest_first(), *amendable):
            if topic in turn.topic_ids or (turn.exchange and topic.endswith(f"-{turn.exchange}")):
                turn.topic_ids.add(topic)
                return turn
        return None

    def _leave_socket(self, turn: ChatGptTurn) -> None:
        turn.socket = ""
        if not self.is_streaming(turn):
            with guarded(turn):
                turn.settle()
            self.ledger.report(turn, broken=True)
        elif turn.outcome:
            self.ledger.report(turn)


DECODER = ChatGptDecoder
