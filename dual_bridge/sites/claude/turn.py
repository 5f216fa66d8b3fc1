"""One turn of Claude's, and its older transport: SSE content blocks."""

from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.records import Record
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, int_at, parse_or_none, piece_at, text_at

_YEAR_3000 = 32_503_680_000


def _problem(error: Any) -> Problem:
    resets = int_at(parse_or_none(text_at(error, "message")), "resetsAt")
    if resets and 0 < resets < _YEAR_3000:
        time = datetime.fromtimestamp(resets, UTC).strftime("%Y-%m-%d %H:%M UTC")
        return errors.RATE_LIMITED_UNTIL(time=time)
    return refusals.described(error, text_at(error, "details", "error_code"))


class Block:
    def __init__(self, kind: str, group: str = "") -> None:
        self.kind = kind  # "text", "thinking", or anything else
        self.group = group
        self.text = Rope()
        self.summaries: list[str] = []
        self.is_whole = True


class ClaudeTurn(Reading):
    def __init__(self, conversation: str = "", message: str = "") -> None:
        super().__init__(conversation)
        self.message = message
        self.model = ""
        self.blocks: dict[str, Block] = {}
        self.is_whole = True  # seen from its beginning
        self._stop_reason = ""
        self._started = self._has_artifact = False

    def ids(self) -> list[str]:
        return [self.message]

    def refusal(self, value: Any) -> Problem | None:
        if refusals.is_other_event(value):
            return None
        if error := at(value, "error"):
            return _problem(error)
        return refusals.described(value) if at(value, "code") else None  # Connect's form

    def is_followed_by(self, record: Record) -> bool:
        return at(record.value, "type") == "message_start" and bool(self.outcome or self.blocks)

    def is_amended_by(self, record: Record) -> bool:
        return at(record.value, "delta", "stop_reason") == "refusal" or super().is_amended_by(
            record
        )

    def said(self) -> Said:
        # Text blocks in a row are one text, cut at its citations.
        runs = groupby(self.blocks.values(), lambda block: (block.kind, block.group))
        texts = ["".join(str(b.text) for b in run) for (kind, _), run in runs if kind == "text"]
        thoughts = [
            str(block.text) or paragraphs(*block.summaries)
            for block in self.blocks.values()
            if block.kind == "thinking"
        ]
        told = (notes.DOCUMENT(),) * self._has_artifact
        return Said(paragraphs(*texts), paragraphs(*thoughts), self.model, told)

    def read(self, record: Record) -> None:
        event = record.value
        match text_at(event, "type") or record.event:
            case "message_start":
                self._started = True
                self.model = text_at(event, "message", "model")
                self.message = self.message or text_at(event, "message", "uuid")
            case "content_block_start":
                self._start_block(event)
            case "content_block_delta":
                self._add(event)
            case "message_delta":
                self._stop_reason = text_at(event, "delta", "stop_reason") or self._stop_reason
                if self._stop_reason == "refusal":
                    self.conclude("refusal")
            case "message_stop":
                self.conclude(self._stop_reason or "end_turn")
            case "completion":
                self._add_completion(event)
            case "ping" | "conversation_ready":
                pass
            case _:
                if problem := self.refusal(event):
                    self.fail(problem)
                return
        self.understood = True

    def conclude(self, reason: str) -> None:
        match reason:
            case "end_turn" | "stop_sequence":
                texts = [block for block in self.blocks.values() if block.kind == "text"]
                if not all(block.is_whole for block in texts) or (texts and not self.is_whole):
                    raise Gap
                self.finish()
            case "user_canceled":
                self.stop()
            case "max_tokens":
                self.break_off(errors.LENGTH_LIMIT())
            case "refusal":
                self.fail(errors.CONTENT_BLOCKED())
            case _:
                self.fail(refusals.named(reason))

    def _start_block(self, event: Any) -> None:
        start = at(event, "content_block")
        block = self.blocks[str(int_at(event, "index"))] = Block(text_at(start, "type"))
        block.text.append(text_at(start, "text") or text_at(start, "thinking"))
        self._has_artifact |= block.kind == "tool_use" and at(start, "name") == "artifacts"

    def _add_completion(self, event: Any) -> None:
        """The form without blocks, whose last piece carries the stop reason."""
        self.blocks.setdefault("", Block("text")).text.append(piece_at(event, "completion"))
        self.model = text_at(event, "model") or self.model
        if reason := text_at(event, "stop_reason"):
            self.conclude(reason)

    def _add(self, event: Any) -> None:
        delta, index = at(event, "delta"), str(int_at(event, "index"))
        kind, block = at(delta, "type"), self.blocks.get(index)
        if block is None and self._started and kind in ("text_delta", "thinking_delta"):
            block = self.blocks[index] = Block(kind.removesuffix("_delta"))
        if block is None:
            if kind == "text_delta":
                raise Gap
        elif kind == "thinking_summary_delta":
            block.summaries.append(text_at(delta, "summary", "summary"))
        elif kind in ("text_delta", "thinking_delta"):
            block.text.append(piece_at(delta, kind.removesuffix("_delta")))
        elif block.kind == "text" and at(delta, "text"):
            raise Unreadable
