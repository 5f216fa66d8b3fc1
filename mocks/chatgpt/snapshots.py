"""ChatGPT's legacy stream, in which every event is a whole message."""

from ..script import Fail, Http
from ..wire import Json, Out, Wire, sse
from .messages import DONE, message, refusal, stream_error


class SnapshotWire(Wire):
    def refusal(self, step: Fail) -> Http | None:
        return refusal(step)

    def opening(self) -> Out:
        yield self._event(message("system", end_turn=True))
        yield self._event(message("user", self.turn.prompt.text, id=self.turn.key))

    def text(self, piece: str) -> Out:
        yield self._answer(end_turn=None)

    def rewrite(self, text: str) -> Out:
        return self.text(text)

    def failure(self, step: Fail) -> Out:
        yield sse(stream_error(step, self.turn.prompt.conversation, self.turn.id))
        yield DONE

    def ending(self) -> Out:
        yield self._answer(end_turn=True)

    def trailer(self) -> Out:
        yield DONE

    def _answer(self, end_turn: bool | None) -> bytes:
        metadata = {"model_slug": self.turn.model, "finish_details": {"type": "stop"}}
        fields = {"id": self.turn.id, "end_turn": end_turn, "metadata": metadata}
        return self._event(message("assistant", self.turn.text, **fields))

    def _event(self, whole: Json) -> bytes:
        del whole["status"], whole["channel"]
        conversation = self.turn.prompt.conversation
        return sse({"message": whole, "conversation_id": conversation, "error": None})
