"""Le Chat's stream: numbered lines of patches to messages, under the content type of SSE."""

from ..script import Cite, Fail, Http, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact, new_id

_END = b"8:null\n"


def _line(number: int, value: Json) -> bytes:
    return f"{number}:{compact({'json': value})}\n".encode()


class MistralWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._asked = new_id()
        self._chunks: list[str] = []

    def refusal(self, step: Fail) -> Http | None:
        if step.kind == "cap":
            return Http(429, compact({"detail": "Message rate limit reached"}))
        return super().refusal(step)

    def opening(self) -> Out:
        prompt = self.turn.prompt
        echo = {"id": self._asked, "role": "user", "content": prompt.text}
        yield _line(16, {"disclaimers": []})
        yield _line(
            15, {"type": "bootstrap", "chat": {"id": prompt.conversation}, "messages": [echo]}
        )
        message = {
            "id": self.turn.id,
            "role": "assistant",
            "content": "",
            "contentChunks": None,
            "generationStatus": "in-progress",
            "model": None,
        }
        yield self._patch("replace", "/", message)
        yield self._patch("replace", "/moderationCategory", "safe", self._asked)

    def text(self, piece: str) -> Out:
        yield self._write("text", piece, None)

    def think(self, piece: str, summary: bool) -> Out:
        yield self._write("reasoning", piece, {"type": "reasoning"})

    def search(self, step: Search) -> Out:
        call = {"name": "web_search", "publicArguments": compact({"query": step.query})}
        yield self._add("tool_call", {"type": "tool_call", **call, "isDone": True})

    def cite(self, step: Cite) -> Out:
        source = {"id": new_id()[:8], "title": step.title, "url": step.url}
        yield self._patch("add", "/references/-", source)
        yield self._add("reference", {"type": "reference", "referenceIds": [source["id"]]})

    def rewrite(self, text: str) -> Out:
        while self._chunks and self._chunks[-1] != "reasoning":
            self._chunks.pop()
            yield self._patch("remove", f"/contentChunks/{len(self._chunks)}", None)
        yield from self.text(text)

    def failure(self, step: Fail) -> Out:
        yield self._patch("replace", "/generationStatus", "failed")
        yield _END

    def ending(self) -> Out:
        yield self._patch("replace", "/generationStatus", "success")

    def trailer(self) -> Out:
        yield _END
        title = {"op": "replace", "path": "/generatedTitle", "value": "A mock chat"}
        yield _line(15, {"type": "chat", "patches": [title]})

    def stopped(self) -> Out:
        yield _END

    def _write(self, kind: str, text: str, context: Json | None) -> bytes:
        if self._chunks[-1:] == [kind]:
            return self._patch("append", f"/contentChunks/{len(self._chunks) - 1}/text", text)
        return self._add(kind, {"type": "text", "text": text, "_context": context})

    def _add(self, kind: str, chunk: Json) -> bytes:
        self._chunks.append(kind)
        if len(self._chunks) == 1:
            return self._patch("replace", "/contentChunks", [chunk])
        return self._patch("add", f"/contentChunks/{len(self._chunks) - 1}", chunk)

    def _patch(self, operation: str, path: str, value: object, message: str = "") -> bytes:
        patches = [{"op": operation, "path": path, "value": value}]
        about = {"type": "message", "messageId": message or self.turn.id, "messageVersion": 0}
        return _line(15, {**about, "patches": patches})
