"""Gemini's requests, on both its transports."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl

from dual_bridge.sites.base import Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened, StreamId
from dual_bridge.sites.gemini.channel import (
    Channel,
    ChannelReply,
    ChannelTurn,
    SendReply,
    message_in,
)
from dual_bridge.sites.gemini.turn import GeminiTurn
from dual_bridge.sites.replies import Reply
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import int_at, list_at, parse_or_none, text_at
from dual_bridge.wire.webchannel import is_webchannel

_SERVICE = r"(/u/\d+)?/_/BardChatUi/data/assistant\.lamda\.BardFrontendService"
_MESSAGE = re.compile(r"req(\d{1,6})___data__")
_INPUT, _PROMPT, _END_OF_TURN = 2, 9, 4


def _form(opened: Opened) -> dict[str, str]:
    return dict(parse_qsl(opened.body.decode(errors="replace")))


class GeminiDecoder(SiteDecoder[GeminiTurn]):
    load_time_stream = "/v1/processSession"

    def __init__(self) -> None:
        super().__init__()
        self._channel = Channel(self.ledger)

    def routes(self) -> Sequence[Route]:
        return (
            (f"POST {_SERVICE}/StreamGenerate", self._ask),
            (f"POST {self.load_time_stream}", self._tell),
            (f"GET {self.load_time_stream}", self._listen),
        )

    def new_turn(self) -> GeminiTurn:
        return GeminiTurn()

    def open_saved(self, stream: StreamId, body: bytes) -> None:
        if is_webchannel(body):
            self._channel.joins_ended = True
            self.replies[stream] = ChannelReply(self._channel)
        else:
            super().open_saved(stream, body)

    def _ask(self, opened: Opened) -> Reply:
        request = parse_or_none(text_at(parse_or_none(_form(opened).get("f.req", "")), 1))
        files = tuple(text_at(file, 1) for file in list_at(request, 0, 3)) if request else None
        return self.begin(GeminiTurn(), Began("", text_at(request, 0, 0), files=files))

    def _listen(self, opened: Opened) -> Reply | None:
        """The same address also takes the page's goodbye."""
        query = dict(parse_qsl(opened.request.query))
        return None if query.get("TYPE") == "terminate" else ChannelReply(self._channel)

    def _tell(self, opened: Opened) -> Reply | None:
        """Setting a session up and closing it share this address, and carry no prompt."""
        form, session = _form(opened), dict(parse_qsl(opened.request.query)).get("SID")
        offset = int_at(form, "ofs")
        for name, data in form.items():
            if not (numbered := _MESSAGE.fullmatch(name)):
                continue
            try:
                message = message_in(data.replace(" ", "+"))
                prompt = message.message(_INPUT).message(_PROMPT).text(1)
            except Unreadable:
                continue
            if _PROMPT in message.message(_INPUT):
                place = "" if offset is None else f"{session}/{offset + int(numbered[1])}"
                return self._begin_on_channel(prompt, place)
            if _END_OF_TURN in message:
                self._channel.interrupt()
        return None

    def _begin_on_channel(self, prompt: str, place: str) -> Reply | None:
        if place in self.ledger.ended_ids:
            return None  # the page repeats a message that was not acknowledged
        self.ledger.ended_ids.extend(filter(None, [place]))
        polls = (reply for reply in self.replies.values() if isinstance(reply, ChannelReply))
        turn = ChannelTurn(listened=any(poll.readable for poll in polls))
        return SendReply(self.ledger, self.ledger.begin(turn, Began("", prompt)))


DECODER = GeminiDecoder
