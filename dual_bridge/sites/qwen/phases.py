"""What one stream of Qwen's has said, phase by phase."""

import re
from typing import Any

from dual_bridge.sites.markdown import bounded, in_prose, link, paragraphs
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.values import at, int_at, list_at, piece_at, text_at, texts_at

ANSWER_PHASES = {"answer", "deep_research_answer", "ReportGeneration", ""}
THINKING_PHASES = {"think", "thinking", "thinking_summary", "DeepThinking"}
_TOOL_PHASES = re.compile(".*(search|tool|_gen|interpreter|KeepAlive).*")
_CITATION = re.compile(r"\[\[(\d{1,4})\]\](?!\()")


class Phases:
    def __init__(self) -> None:
        self.text = Rope()
        self.first_piece = ""
        # The running count of tokens at the first and the last piece: a resume is checked by it.
        self.first_count: int | None = None
        self.last_count: int | None = None
        self.thought_count = 0
        self.has_image = False
        self.has_unknown_text = False
        self.searches: list[list[Any]] = []
        self._thoughts: list[Rope | str] = []  # text of a `think` phase, or a round's summary
        self._round: list[str] = []

    def add(self, delta: Any, usage: Any) -> None:
        phase, extra = text_at(delta, "phase"), at(delta, "extra")
        if at(delta, "role") == "function":
            self._add_result(extra)
        elif phase in ANSWER_PHASES:
            self._think(text_at(delta, "reasoning_content"))
            self._answer(piece_at(delta, "content"), usage)
        elif phase in THINKING_PHASES:
            self._think(text_at(delta, "content"))
            self._summarise(extra)
        elif at(delta, "content"):
            self.has_image |= phase == "image_gen"
            self.has_unknown_text |= not _TOOL_PHASES.match(phase[:100])
        if phase != "KeepAlive" and (
            phase != "thinking_summary" or delta.get("status") != "typing"
        ):
            self._round = []

    def reasoning(self) -> str:
        return paragraphs(*map(str, self._thoughts))

    def add_sources(self, found: list[Any]) -> None:
        if found and self.searches[-1:] != [found]:
            self.searches.append(found)

    def _answer(self, piece: str, usage: Any) -> None:
        if not piece:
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
        self.add_sources(list_at(extra, "web_search_info") or list_at(extra, "tool_result", "docs"))


def with_links(text: str, searches: list[list[Any]]) -> str:
    """How the numbers run across several searches is not known, so then they stay as sent."""
    if len(searches) != 1 or "[[" not in text:
        return text

    @bounded
    def cite(match: re.Match[str]) -> str:
        url = text_at(searches[0], int(match[1]) - 1, "url") if int(match[1]) else ""
        return link(f"[{match[1]}]", url) if url.startswith("http") else match[0]

    return in_prose(text, lambda prose: _CITATION.sub(cite, prose))
