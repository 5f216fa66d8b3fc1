"""One turn of Claude's, and its older transport: SSE content blocks."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import citations, refusals
from dual_bridge.sites.claude import files
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Reading, Said, ran
from dual_bridge.wire.records import Record
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, int_at, list_at, parse_or_none, piece_at, text_at


def _problem(error: Any) -> Problem:
    if time := refusals.utc_time(int_at(parse_or_none(text_at(error, "message")), "resetsAt")):
        return errors.RATE_LIMITED_UNTIL(time=time)
    return refusals.described(error, text_at(error, "details", "error_code"))


def _citation(given: Any) -> str:
    pages = [given] if at(given, "url") else list_at(given, "sources")
    return citations.titled((text_at(page, "title"), text_at(page, "url")) for page in pages)


class Block:
    def __init__(self, kind: str, group: str = "", start: Any = None) -> None:
        self.kind = kind  # "text", "thinking", or anything else
        self.group = group
        self.start = start
        self.text = Rope()  # of a tool call, its arguments
        self.summaries: list[str] = []
        self.is_whole = True
        self.cited: list[tuple[int, str]] = []  # by where the cited words end
        self.citing: dict[str, str] = {}  # by id, until those words end


def _joined(run: Iterable[Block]) -> str:
    """Text blocks in a row are one text, cut at its citations."""
    texts, cited, length = [], [], 0
    for block in run:
        texts.append(text := str(block.text))
        ends = [*block.cited, *((len(text), citation) for citation in block.citing.values())]
        cited += [(length + min(end, len(text)), citation) for end, citation in ends if citation]
        length += len(text)
    return citations.inserted("".join(texts), dict.fromkeys(cited))


class ClaudeTurn(Reading):
    def __init__(self, conversation: str = "", message: str = "") -> None:
        super().__init__(conversation)
        self.message = message
        self.model = ""
        self.blocks: dict[str, Block] = {}
        self.is_whole = True  # seen from its beginning
        self._stop_reason = ""
        self._started = self._spends_credits = False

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
        runs = groupby(self.blocks.values(), lambda block: (block.kind, block.group))
        texts = [_joined(run) for (kind, _), run in runs if kind == "text"]
        thoughts = [
            str(block.text) or paragraphs(*block.summaries)
            for block in self.blocks.values()
            if block.kind == "thinking"
        ]
        written = files.files_in(self._file_calls())
        told = [note for file in written for note in file.notes]
        told += [notes.PAID_OVERAGE()] * self._spends_credits
        text = paragraphs(*texts, *(file.text for file in written))
        tools = ran(text_at(b.start, "name") for b in self.blocks.values() if b.kind == "tool_use")
        documents = tuple(each for file in written for each in file.documents)
        return Said(text, paragraphs(*thoughts), self.model, tuple(told), tools, documents)

    def _file_calls(self) -> list[tuple[str, Any]]:
        starts = [block.start for block in self.blocks.values()]
        failed = {text_at(start, "tool_use_id") for start in starts if at(start, "is_error")} - {""}
        return [
            (tool, parse_or_none(str(block.text)) if block.text else at(block.start, "input"))
            for block in self.blocks.values()
            if block.kind == "tool_use" and text_at(block.start, "id") not in failed
            if (tool := text_at(block.start, "name")) in files.TOOLS
        ]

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
            case "message_limit":
                self._spends_credits = at(event, "message_limit", "overageInUse") is True
            case "ping" | "conversation_ready":
                pass
            case _:
                if problem := self.refusal(event):
                    self.fail(problem)
                elif record.event == "content_block_delta" or at(event, "delta", "text"):
                    raise Unreadable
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
        index = str(int_at(event, "index"))
        if index in self.blocks and self.blocks[index].text:
            raise Unreadable
        block = self.blocks[index] = Block(text_at(start, "type"), start=start)
        block.text.append(text_at(start, "text") or text_at(start, "thinking"))

    def _add_completion(self, event: Any) -> None:
        """The form without blocks, whose last piece carries the stop reason."""
        self.blocks.setdefault("", Block("text")).text.append(piece_at(event, "completion"))
        self.model = text_at(event, "model") or self.model
        if reason := text_at(event, "stop_reason"):
            self.conclude(reason)

    def _add(self, event: Any) -> None:
        delta, index = at(event, "delta"), int_at(event, "index")
        kind, block = text_at(delta, "type"), self.blocks.get(str(index))
        if kind in ("text_delta", "thinking_delta"):
            self._add_words(kind.removesuffix("_delta"), delta, index, block)
        elif not kind or (block and block.kind == "text" and at(delta, "text")):
            raise Unreadable
        elif block is None:
            return
        elif kind == "thinking_summary_delta":
            block.summaries.append(text_at(delta, "summary", "summary"))
        elif kind == "input_json_delta" and at(block.start, "name") in files.TOOLS:
            block.text.append(piece_at(delta, "partial_json"))
        elif kind in ("citation_start_delta", "citations_delta"):
            citation = _citation(at(delta, "citation"))
            block.citing[text_at(delta, "citation", "uuid") or citation] = citation
        elif kind == "citation_end_delta":
            citation = block.citing.pop(text_at(delta, "citation_uuid"), "")
            block.cited.append((len(block.text), citation))

    def _add_words(self, kind: str, delta: Any, index: int | None, block: Block | None) -> None:
        if block is None and self._started and index is not None:
            block = self.blocks[str(index)] = Block(kind)
        if block is None:
            if kind == "text":
                raise Gap
        elif kind == "text" and (block.kind != kind or kind not in delta):
            raise Unreadable
        else:
            block.text.append(piece_at(delta, kind))
