"""Grok's WebSocket, which stays open across turns, and its older requests."""

from collections.abc import Sequence
from typing import Any

from dual_bridge.sites.base import Action, Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Closed, FrameIn, FrameOut, Opened, StreamId
from dual_bridge.sites.grok.turn import ANSWER, GrokTurn, holds_answer
from dual_bridge.sites.ledger import guarded
from dual_bridge.sites.replies import Reply
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, dict_at, list_at, parse, parse_or_none, text_at

_CONVERSATIONS = "/rest/app-chat/conversations"


def _prompt_in(event: Any) -> str:
    chunks = list_at(event, "item", "x_grok", "input_chunks")
    parts = list_at(event, "item", "content")
    typed = "".join(text_at(chunk, "text", "text") for chunk in chunks)
    return typed or "".join(text_at(part, "text") for part in parts)


def _files_in(event: Any) -> tuple[str, ...]:
    """Descriptions disagree on where the ids stand, and a file may be named in two places."""
    chunks = list_at(event, "item", "x_grok", "input_chunks")
    mentions = [chunk for chunk in chunks if "file" in str(at(chunk, "mention"))]
    holders = (event, at(event, "item"), at(event, "item", "x_grok"))
    lists = [mentions, *(list_at(holder, "file_attachment_ids") for holder in holders)]
    return ("",) * max(map(len, lists))


class GrokDecoder(SiteDecoder[GrokTurn]):
    def __init__(self) -> None:
        super().__init__()
        self._next_prompt = ""
        self._next_files: tuple[str, ...] = ()

    def routes(self) -> Sequence[Route]:
        return (
            (rf"POST {_CONVERSATIONS}/(new|[\w-]+/responses)", self._ask),
            (rf"POST {_CONVERSATIONS}/[\w-]+/stop-inflight-responses", self._stop),
        )

    def new_turn(self) -> GrokTurn:
        return GrokTurn()

    def is_frame(self, value: Any) -> bool:
        return bool(text_at(value, "event", "type"))

    def socket(self, stream: StreamId, item: FrameIn | FrameOut | Closed) -> None:
        turns = [turn for turn in self.ledger.newest_first() if turn.socket == stream]
        if isinstance(item, Closed):
            for turn in turns:
                turn.lose_socket()
                self.ledger.report(turn, broken=True)
        elif isinstance(item, FrameOut):
            self._sent(stream, dict_at(parse_or_none(item.payload), "event"))
        elif item.payload.strip().lower() not in ("ping", "pong"):
            try:
                frame = parse(item.payload) if item.payload.lstrip().startswith("{") else None
                if self.is_frame(frame):
                    self._received(stream, at(frame, "event"))
                    return
                for turn in turns:
                    turn.take_strange_frame()
                    if ANSWER in item.payload or at(frame, "event") is not None:
                        turn.miss_text()
            except Unreadable as error:  # it may have been a piece of any answer on this socket
                for turn in turns:
                    turn.break_off(error.problem)
            for turn in turns:
                if turn.outcome:
                    self.ledger.report(turn)

    def _ask(self, opened: Opened) -> Reply:
        body = parse_or_none(opened.body)
        listed = (*list_at(body, "fileAttachments"), *list_at(body, "imageAttachments"))
        files = ("",) * len(listed) if body else None
        return self.begin(GrokTurn(), Began("", text_at(body, "message"), files=files))

    def _stop(self, opened: Opened) -> None:
        self.ledger.stop(self.ledger.in_conversation(""))

    def _sent(self, socket: StreamId, event: Any) -> None:
        match at(event, "type"):
            case "conversation.item.create":
                self._next_prompt, self._next_files = _prompt_in(event), _files_in(event)
            case "response.create":
                prompt, self._next_prompt = _prompt_in(event) or self._next_prompt, ""
                files, self._next_files = _files_in(event) or self._next_files, ()
                action: Action = "send" if prompt or at(event, "item") else "regenerate"
                turn = GrokTurn(socket, text_at(event, "event_id"))
                self.ledger.begin(turn, Began("", prompt, action, files=files))
            case "response.cancel":
                self.ledger.stop(self.ledger.in_conversation(""))

    def _received(self, socket: StreamId, event: Any) -> None:
        kind = text_at(event, "type")
        if kind in ("response.create", "response.cancel", "conversation.item.create"):
            self._sent(socket, event)  # a saved log need not note directions
        elif (kind == "error" or kind.startswith("response.") or holds_answer(event)) and (
            turn := self._owner(socket, kind, event)
        ):
            turn.socket = socket
            with guarded(turn):
                turn.take_event(event)
            self.ledger.report(turn)

    def _owner(self, socket: StreamId, kind: str, event: Any) -> GrokTurn | None:
        response = text_at(event, "response_id") or text_at(event, "response", "id")
        turns = [turn for turn in self.ledger.newest_first() if turn.socket]
        is_error = kind == "error" or at(event, "output", "stream_error")
        if is_error and self.reads_saved and not turns and response not in self.ledger.ended_ids:
            return self.ledger.begin(GrokTurn(socket))
        if kind == "response.created" and self.reads_saved and not turns:
            turn = self.ledger.begin(GrokTurn(socket))  # a log's ids may be missing or blanked
            turn.response = response
            return turn
        running = next((turn for turn in turns if turn.response and turn.socket == socket), None)
        if not response:
            if at(event, "response_id") == "" and kind == "response.chunk":
                if running and holds_answer(event):
                    running.miss_text()
                return None  # headers and suggestions that trail an answer
            return next((turn for turn in turns if turn.socket == socket), None)
        if found := next((turn for turn in turns if turn.response == response), None):
            return found
        if ended := next((turn for turn in self.ledger.ended if turn.response == response), None):
            return ended
        if response in self.ledger.ended_ids:
            return None
        request = text_at(event, "client_event_id")
        waiting = [turn for turn in turns if not turn.response and turn.socket == socket]
        if kind == "response.created" and request and request in self.ledger.ended_ids:
            self.ledger.ended_ids.append(response)  # stopped before it had a name
            return None
        # A stray chunk of an older answer must not be taken for the one that is awaited.
        if waiting and (kind == "response.created" or is_error):
            turn = next((turn for turn in waiting if turn.request == request), waiting[0])
        elif kind != "response.created" and running:
            if holds_answer(event):
                running.miss_text()
            return None
        elif kind == "response.created" or (holds_answer(event) and not waiting):
            turn = self.ledger.begin(GrokTurn(socket, headless=kind != "response.created"))
        else:
            return None
        turn.response = response
        return turn


DECODER = GrokDecoder
