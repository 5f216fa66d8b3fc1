"""One turn of Grok's, from WebSocket events or from the older NDJSON."""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.grok.cards import Cards
from dual_bridge.sites.reading import Reading, Said, is_withdrawal, ran
from dual_bridge.wire.records import Record
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, dict_at, int_at, list_at, piece_at, text_at, texts_at

_RPC_CODES = {8: errors.RATE_LIMITED, 16: errors.LOGIN_REQUIRED, 429: errors.RATE_LIMITED}
_STRANGE_FRAMES = 3
ANSWER = "CHANNEL_ASSISTANT_RESPONSE"
_THINKING = ("REASONING", "ANALYSIS", "THINKING")


def _problem(error: Any) -> Problem:
    if wording := _RPC_CODES.get(int_at(error, "code") or 0):
        return wording()
    return refusals.described(error, text_at(error, "kind"))


def holds_answer(event: Any) -> bool:
    is_delta = at(event, "type") == "response.output_text.delta" and bool(at(event, "delta"))
    return is_delta or at(event, "chunk", "text", "channel") == ANSWER


def _response_in(value: Any) -> dict[str, Any]:
    """A first turn nests it; later ones do not."""
    return dict_at(value, "result", "response") or dict_at(value, "result")


class GrokTurn(Reading):
    def __init__(self, socket: str = "", request: str = "", headless: bool = False) -> None:
        super().__init__()
        self.socket = socket
        self.request = request
        self.response = ""
        self._has_hole = headless  # its beginning, or some later part, was missed
        self._text, self._reasoning = Rope(), Rope()
        self._model = ""
        self._has_image = False
        self._tools: dict[str, None] = {}
        self._has_unread_text = False
        self._cards = Cards()
        self._unknown_cards: dict[str, None] = {}
        self._strange_frames = 0

    def ids(self) -> list[str]:
        return [self.response, self.request]

    def lose_socket(self) -> None:
        """What the next socket brings may repeat or skip a part, and nothing would show it."""
        self._has_hole = self._has_hole or bool(self.response)

    def take_strange_frame(self) -> None:
        """The socket never closes, so only such frames, in place of a reply, show a new format."""
        self._strange_frames += 1
        if self._strange_frames >= _STRANGE_FRAMES and not self.replied:
            self.break_off(errors.STREAM_PARSE_ERROR())

    def refusal(self, value: Any) -> Problem | None:
        error = at(value, "error") or at(_response_in(value), "error")
        return _problem(error) if error else None

    def is_followed_by(self, record: Record) -> bool:
        response = _response_in(record.value)
        opens = "userResponse" in response or "conversation" in response
        return opens and bool(self.outcome or self._text)

    def said(self) -> Said:
        said = self._cards.as_markdown(str(self._text))
        told = [*said.notes, *unknown_components(self._unknown_cards)]
        told += [notes.IMAGE()] * self._has_image
        reasoning, tools = str(self._reasoning), ran(self._tools)
        return Said(said.text, reasoning, self._model, tuple(told), tools, said.documents)

    def read(self, record: Record) -> None:
        if problem := self.refusal(record.value):
            self.fail(problem)
        response = _response_in(record.value)
        self.understood |= bool(response)
        self._has_image |= "streamingImageGenerationResponse" in response
        tag, token = text_at(response, "messageTag"), piece_at(response, "token")
        if response.get("isThinking"):
            self._reasoning.append(token if tag not in ("header", "tool_usage_card") else "")
        elif tag in ("final", ""):
            self._text.append(token)
        if "cardAttachment" in response:
            self._cards.add(text_at(response, "cardAttachment", "jsonData"))
        if whole := dict_at(response, "modelResponse"):
            if "message" in whole:
                self._text = Rope(piece_at(whole, "message"))
            for card in texts_at(whole, "cardAttachmentsJson"):
                self._cards.add(card)
            self._model = text_at(whole, "model")
            self._has_image |= bool(list_at(whole, "generatedImageUrls"))
            if error := at(whole, "streamErrors", 0):
                self.fail(_problem(error))
            elif whole.get("partial"):
                self.break_off(errors.SITE_GAVE_UP())
            else:
                self.finish()

    def take_event(self, event: Any) -> None:
        """Read a socket event; after the end marker, only a withdrawal."""
        if self.outcome:
            error = at(event, "output", "stream_error") or at(event, "error")
            if not (self.is_amendable and error and is_withdrawal(_problem(error))):
                return
            self.reopen()
        self._model = text_at(event, "response", "x_grok", "model") or self._model
        match at(event, "type"):
            case "response.chunk":
                self._read_chunk(dict_at(event, "chunk"))
            case "response.output_text.delta":
                self._text.append(piece_at(event, "delta"))
            case "response.grok.output":
                if error := at(event, "output", "stream_error"):
                    self.fail(_problem(error))
            case "error":
                self.fail(_problem(at(event, "error") or {**event, "type": ""}))
            case "response.done":
                self._conclude(dict_at(event, "response"))
            case _:
                self._has_unread_text |= holds_answer(event)

    def _read_chunk(self, chunk: dict[str, Any]) -> None:
        said = chunk.get("text")
        channel, piece = text_at(said, "channel"), piece_at(said, "text")
        if channel == ANSWER:
            self._text.append(piece)
            self._has_unread_text |= "text" not in dict_at(said) and len(dict_at(said)) > 1
        elif any(word in channel for word in _THINKING):
            self._reasoning.append(piece)
        elif "text" in chunk:
            is_header = "NOTETAKER" in channel
            self._has_unread_text |= bool(piece or (said and not channel)) and not is_header
        else:
            self._has_unread_text |= not chunk or any(at(v, "channel") for v in chunk.values())
        card = dict_at(chunk, "tool_usage_card")
        self._tools |= {name: None for name in card if isinstance(card[name], dict)}
        for key in chunk:
            if key == "render_citation":
                self._text.append(self._cards.citation(text_at(chunk, key, "url")))
            elif "generated_image" in key:
                self._has_image = True
            elif key.startswith("render_"):
                self._unknown_cards[key] = None

    def finish(self) -> None:
        if self._has_unread_text:
            raise Unreadable
        super().finish()

    def miss_text(self) -> None:
        """A piece of answer came on its socket that no turn could claim."""
        self._has_unread_text |= bool(self.response)

    def _conclude(self, response: dict[str, Any]) -> None:
        status, details = text_at(response, "status"), at(response, "status_details")
        reason = text_at(details, "reason")
        if status in ("cancelled", "canceled"):
            self.stop()
        elif status != "completed" and (status or details or response.get("error")):
            self.fail(_problem(at(details, "error") or at(response, "error") or reason))
        elif self._has_hole:
            raise Gap
        else:
            self.finish()
