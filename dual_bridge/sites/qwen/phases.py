"""What one stream of Qwen's has said, phase by phase."""

import re
from typing import Any

from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.qwen.sources import Sources
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import has_other_text, int_at, list_at, piece_at, text_at, texts_at

ANSWER_PHASES = {"answer", "deep_research_answer", "ReportGeneration", ""}
THINKING_PHASES = {"think", "thinking", "thinking_summary", "DeepThinking"}
_TOOL_PHASES = re.compile(".*(search|tool|_gen|interpreter|extractor|KeepAlive).*")
_NOT_TEXT = {"role", "phase", "status", "name", "function_id", "reasoning_content"}


class Phases:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.text = Rope()
        self.first_piece = ""
        # The running count of tokens at the first and the last piece: a resume is checked by it.
        self.first_count: int | None = None
        self.last_count: int | None = None
        self.thought_count = 0
        self.has_image = False
        # The unknown phases that had text, and whether that text may belong to the answer.
        self.unknown: dict[str, bool] = {}
        self._thoughts: list[Rope | str] = []  # text of a `think` phase, or a round's summary
        self._round: list[str] = []

    def add(self, delta: dict[str, Any], usage: Any) -> None:
        phase, extra = piece_at(delta, "phase"), delta.get("extra")
        if delta.get("role") == "function":
            self._add_result(extra)
        elif phase in ANSWER_PHASES:
            self._read_answer(delta, usage)
        elif phase in THINKING_PHASES:
            self._think(text_at(delta, "content"))
            self._summarise(extra)
        elif _TOOL_PHASES.match(phase[:100]):
            self.has_image |= phase == "image_gen" and bool(delta.get("content"))
        elif delta.get("content") or phase in self.unknown:
            # One that closes before the answer begins is a stage of its own.
            self.unknown[phase] = bool(self.text) or delta.get("status") != "finished"
        if phase != "KeepAlive" and (
            phase != "thinking_summary" or delta.get("status") != "typing"
        ):
            self._round = []

    def reasoning(self) -> str:
        return paragraphs(*map(str, self._thoughts))

    def _read_answer(self, delta: dict[str, Any], usage: Any) -> None:
        if "reasoning_content" in delta:
            self._think(text_at(delta, "reasoning_content"))
        if not (piece := piece_at(delta, "content")):
            if "content" not in delta and has_other_text(delta, _NOT_TEXT):
                raise Unreadable  # the text has moved
            return
        self.last_count = int_at(usage, "output_tokens")
        if not self.text:
            self.first_piece, self.first_count = piece, self.last_count
            self.thought_count = int_at(usage, "output_tokens_details", "reasoning_tokens") or 0
        self.text.append(piece)

    def _think(self, piece: str) -> None:
        last = self._thoughts[-1] if self._thoughts else None
        if isinstance(last, Rope):
            last.append(piece)
        elif piece:
            self._thoughts.append(Rope(piece))

    def _summarise(self, extra: Any) -> None:
        titles = texts_at(extra, "summary_title", "content")
        thoughts = texts_at(extra, "summary_thought", "content")
        items = [
            paragraphs(text_at(titles, index), text_at(thoughts, index))
            for index in range(max(len(titles), len(thoughts)))
        ]
        if not items:
            return
        # A snapshot replaces the one before it in its round.
        if self._round and items[0].startswith(self._round[0]):
            self._thoughts.pop()
        self._thoughts.append(paragraphs(*items))
        self._round = items

    def _add_result(self, extra: Any) -> None:
        self.has_image |= bool(list_at(extra, "image_list"))
        self._sources.add_result(extra)
