"""Grok's two transports: events on a WebSocket, and JSON lines."""

from ..script import Cite, Fail, Http, Search
from ..wire import Json, Out, Wire, compact, new_id


def socket_event(session: str, kind: str, **fields: object) -> str:
    event = {"type": kind, "event_id": f"evt_{new_id()}", **fields}
    return compact({"session_id": session, "event": event})


class SocketWire(Wire):
    def refusal(self, step: Fail) -> Http | None:
        return None

    def opening(self) -> Out:
        yield self._status("response.created", "in_progress", x_grok={"model": self.turn.model})
        yield self._chunk({"ui_layout": {"reasoning_ui_layout": "UNIFIED"}})

    def text(self, piece: str) -> Out:
        yield self._said(piece, "RESPONSE")

    def think(self, piece: str, summary: bool) -> Out:
        yield self._said(piece, "NOTETAKER_HEADER" if summary else "REASONING")

    def preamble(self, text: str) -> Out:
        yield self._said(text, "NOTETAKER_HEADER")

    def search(self, step: Search) -> Out:
        yield self._chunk({"tool_usage_card": {"web_search": {"query": step.query}}})
        yield self._event("response.output_text.done", response_id=self.turn.id)

    def cite(self, step: Cite) -> Out:
        citation = {"id": new_id(), "kind": "CITATION_KIND_WEB_PAGE", "url": step.url}
        yield self._chunk({"render_citation": {**citation, "citation_id": self.cited.index(step)}})

    def image(self) -> Out:
        chunk = {"imageUrl": "users/me/generated/image.jpg", "progress": 100}
        yield self._chunk({"render_generated_image": {"image_chunk": chunk}})

    def failure(self, step: Fail) -> Out:
        if step.kind == "cap":
            output = {"stream_error": {"kind": "usage_limit_reached", "message": "Limit reached."}}
            yield self._event("response.grok.output", response_id=self.turn.id, output=output)
            yield self._status("response.done", "incomplete")
        else:
            code = "unauthorized" if step.kind == "login" else "internal_error"
            yield self._event("error", error={"code": code, "message": "The request failed."})

    def ending(self) -> Out:
        yield self._status("response.done", "completed")

    def trailer(self) -> Out:
        late = {"text": {"text": "A late header", "channel": "CHANNEL_ASSISTANT_NOTETAKER_HEADER"}}
        yield self._event("response.chunk", response_id="", chunk=late)
        yield self._chunk({"follow_up_suggestions": {"suggestions": [{"label": "Say more"}]}})

    def stopped(self) -> Out:
        yield self._status("response.done", "cancelled")

    def _said(self, text: str, channel: str) -> bytes:
        return self._chunk({"text": {"text": text, "channel": f"CHANNEL_ASSISTANT_{channel}"}})

    def _chunk(self, chunk: Json) -> bytes:
        return self._event("response.chunk", response_id=self.turn.id, chunk=chunk)

    def _status(self, kind: str, status: str, **fields: object) -> bytes:
        return self._event(kind, response={"id": self.turn.id, "status": status, **fields})

    def _event(self, kind: str, **fields: object) -> bytes:
        return socket_event(self.turn.prompt.conversation, kind, **fields).encode()


class LineWire(Wire):
    """A later turn: its fields stand directly under `result`."""

    content_type = "application/json"

    def refusal(self, step: Fail) -> Http | None:
        return Http(429, self._error(step)) if step.kind == "cap" else super().refusal(step)

    def opening(self) -> Out:
        yield self._line(userResponse={"message": self.turn.prompt.text, "sender": "human"})

    def text(self, piece: str) -> Out:
        yield self._line(token=piece, isThinking=False, isSoftStop=False, messageTag="final")

    def think(self, piece: str, summary: bool) -> Out:
        yield self._line(token=piece, isThinking=True, isSoftStop=False)

    def failure(self, step: Fail) -> Out:
        yield self._error(step)

    def ending(self) -> Out:
        yield self._line(token="", isThinking=False, isSoftStop=True)
        yield self._line(modelResponse={"message": self.turn.text, "model": self.turn.model})

    def _error(self, step: Fail) -> bytes:
        error = {"code": 8 if step.kind == "cap" else 13, "message": "The request failed."}
        return compact({"error": error}).encode() + b"\n"

    def _line(self, **fields: object) -> bytes:
        return self._result(self._nested({**fields, "responseId": self.turn.id}))

    def _nested(self, fields: Json) -> Json:
        return fields

    def _result(self, result: Json) -> bytes:
        return compact({"result": result}).encode() + b"\n"


class FirstLineWire(LineWire):
    def opening(self) -> Out:
        yield self._result({"conversation": {"conversationId": self.turn.prompt.conversation}})
        yield from super().opening()

    def _nested(self, fields: Json) -> Json:
        return {"response": fields}
