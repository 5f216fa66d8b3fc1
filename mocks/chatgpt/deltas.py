"""ChatGPT's v1 stream: patches to numbered documents, between typed events."""

from collections.abc import Sequence
from itertools import zip_longest

from ..script import Candidates, Cite, Code, Entity, Fail, FollowUp, Http, Image, Research, Search
from ..turn import Turn
from ..wire import Json, Out, Wire, compact, new_id, sse
from .messages import DONE, FINISHED, message, refusal, research, stream_error

_TEXT = "/message/content/parts/0"
_ENCODING = sse("v1", "delta_encoding")
_CLOSING: list[Json] = [
    {"p": "/message/status", "o": "replace", "v": FINISHED},
    {"p": "/message/end_turn", "o": "replace", "v": True},
    {
        "p": "/message/metadata",
        "o": "append",
        "v": {"is_complete": True, "finish_details": {"type": "stop", "stop_tokens": [200002]}},
    },
]


def _typed(turn: Turn, name: str, **fields: object) -> bytes:
    return sse({"type": name, **fields, "conversation_id": turn.prompt.conversation})


def resume_token(turn: Turn) -> bytes:
    return _typed(turn, "resume_conversation_token", kind="topic", token="mock-secret-resume-token")


def topic_of(turn: Turn) -> str:
    return f"conversation-turn-{turn.key}"


def hand_off(turn: Turn) -> list[bytes]:
    ways = ("resume_sse_endpoint", "subscribe_ws_topic")
    options = [{"type": way, "topic_id": topic_of(turn)} for way in ways]
    notice = _typed(turn, "stream_handoff", turn_exchange_id=turn.key, options=options)
    return [_ENCODING, resume_token(turn), notice, DONE]


class DeltaWire(Wire):
    def __init__(self, turn: Turn) -> None:
        super().__init__(turn)
        self._last: Json = {"c": 0, "p": "", "o": "add"}
        self._channels = 0
        self._answer: int | None = None
        self._thoughts: int | None = None
        self._references = 0

    def refusal(self, step: Fail) -> Http | None:
        return refusal(step)

    def citation_text(self, step: Cite) -> str:
        return f"([{step.title}]({step.url}))"

    def component_text(self, step: Code | FollowUp) -> str:
        if isinstance(step, FollowUp):
            return super().component_text(step)
        return f'<CodeBlock language="{step.language}" editable>\n{step.text}\n</CodeBlock>'

    def opening(self) -> Out:
        yield _ENCODING
        yield resume_token(self.turn)
        if self.turn.reply.has(Candidates):
            variants = {"num_variants_in_stream": 2, "display_treatment": "skippable"}
            yield _typed(self.turn, "num_variants_in_stream", **variants)
        hidden = {"is_visually_hidden_from_conversation": True}
        yield self._add(message("system", end_turn=True, weight=0.0, metadata=hidden))
        if self.turn.prompt.action == "next":
            echo = message("user", self.turn.prompt.text, id=self.turn.key)
            yield self._add(echo)
            yield _typed(self.turn, "input_message", input_message=echo)
        context = {"content_type": "model_editable_context", "model_set_context": ""}
        yield self._add(message("assistant", content=context))

    def text(self, piece: str) -> Out:
        if self._answer is not None:
            yield self._delta(self._answer, _TEXT, "append", piece)
            return
        self._answer = self._channels
        yield self._marker("user_visible_token", "first")
        yield self._add(self._visible(piece, self.turn.id))
        yield self._marker("final_channel_token", "first")

    def think(self, piece: str, summary: bool) -> Out:
        if self._thoughts is not None:
            yield self._delta(
                self._thoughts, "/message/content/thoughts/0/content", "append", piece
            )
            return
        self._thoughts = self._channels
        thought = {"summary": "Thinking", "content": piece, "chunks": [], "finished": False}
        content = {"content_type": "thoughts", "thoughts": [thought]}
        yield self._add(message("assistant", content=content, status="in_progress"))

    def thought(self) -> Out:
        if self._thoughts is not None:
            yield self._delta(self._thoughts, "/message/status", "replace", FINISHED)
        self._thoughts = None
        recap = {"content_type": "reasoning_recap", "content": "Thought for a second"}
        yield self._add(message("assistant", content=recap, end_turn=True))

    def preamble(self, text: str) -> Out:
        metadata = {"is_thinking_preamble_message": True, "finish_details": {"type": "stop"}}
        yield self._add(
            message("assistant", text, channel="commentary", end_turn=False, metadata=metadata)
        )

    def search(self, step: Search) -> Out:
        channel = self._channels
        yield self._add(message("assistant", recipient="web.run", status="in_progress"))
        yield self._delta(channel, _TEXT, "append", compact({"search_query": [{"q": step.query}]}))
        yield self._delta(channel, "", "patch", [_CLOSING[0], _CLOSING[2]])
        yield self._add(message("tool", "What the search found."))

    def cite(self, step: Cite) -> Out:
        items = [{"title": step.title, "url": step.url}]
        reference = {"type": "grouped_webpages", "alt": self.citation_text(step), "items": items}
        return self._marked("cite", f"turn0search{self._references}", reference)

    def entity(self, step: Entity) -> Out:
        reference = {"type": "entity", "alt": step.name}
        return self._marked("entity", compact(["place", step.name, "a place"]), reference)

    def image(self) -> Out:
        card = {"ui_card": True, "ui_card_title": "Making an image", "image_gen_task_id": new_id()}
        yield self._add(message("assistant", '{"size":"1024x1024"}', recipient="image_gen"))
        yield self._add(message("tool", "Making an image", end_turn=True, metadata=card))

    def research(self) -> Out:
        return [self._add(each) for each in research(self.turn.id)]

    def candidates(self, first: Sequence[str], second: Sequence[str]) -> Out:
        yield from self.text("")
        rival = self._channels
        yield self._add(self._visible("", new_id()))
        for ours, theirs in zip_longest(first[:-1], second):
            if theirs:
                yield self._delta(rival, _TEXT, "append", theirs)
            if ours:
                yield from self.text(ours)
        yield self._delta(rival, "", "patch", _CLOSING)
        yield from self.text("".join(first[-1:]))

    def rewrite(self, text: str) -> Out:
        if self._answer is not None:
            yield self._delta(self._answer, _TEXT, "truncate", 0)
        yield from self.text(text)

    def keep_alive(self) -> Out:
        yield b": ping\n\n"

    def failure(self, step: Fail) -> Out:
        answer = None if self._answer is None else self.turn.id
        yield sse(stream_error(step, self.turn.prompt.conversation, answer))
        yield DONE

    def ending(self) -> Out:
        if self._answer is None and not any(map(self.turn.reply.has, (Image, Research))):
            yield from self.text("")
        if self._answer is not None:
            yield self._marker("last_token", "last")
            yield self._delta(self._answer, "", "patch", _CLOSING)
        yield _typed(self.turn, "server_ste_metadata", metadata={"model_slug": self.turn.model})
        yield _typed(self.turn, "message_stream_complete")

    def trailer(self) -> Out:
        yield _typed(self.turn, "title_generation", title="A mock chat")
        yield _typed(self.turn, "conversation_detail_metadata", limits_progress=[])
        yield DONE

    def _marked(self, name: str, argument: str, reference: Json) -> Out:
        marker = f"\ue200{name}\ue202{argument}\ue201"
        path, index = "/message/metadata/content_references", self._references
        self._references += 1
        yield from self.text(marker[:3])
        assert self._answer is not None
        hidden = {"matched_text": marker[:3], "start_idx": 0, "end_idx": 3, "type": "hidden"}
        yield self._delta(self._answer, path, "append", [hidden])
        yield from self.text(marker[3:-4])
        patches = [
            {"p": _TEXT, "o": "append", "v": marker[-4:]},
            {"p": f"{path}/{index}/matched_text", "o": "append", "v": marker[3:]},
            {"p": f"{path}/{index}", "o": "append", "v": reference},
        ]
        yield self._delta(self._answer, "", "patch", patches)

    def _visible(self, text: str, id: str) -> Json:
        metadata = {"model_slug": self.turn.model, "content_references": [], "citations": []}
        fields = {"status": "in_progress", "channel": "final", "metadata": metadata}
        return message("assistant", text, id=id, **fields)

    def _marker(self, marker: str, event: str) -> bytes:
        fields = {"message_id": self.turn.id, "marker": marker, "event": event}
        return _typed(self.turn, "message_marker", **fields)

    def _add(self, added: Json) -> bytes:
        self._channels += 1
        document = {"message": added, "conversation_id": self.turn.prompt.conversation}
        return self._delta(self._channels - 1, "", "add", {**document, "error": None})

    def _delta(self, channel: int, path: str, operation: str, value: object) -> bytes:
        now = {"c": channel, "p": path, "o": operation}
        changed = {key: now[key] for key in now if now[key] != self._last[key]}
        self._last = now
        return sse({**changed, "v": value}, "delta")
