"""The blocks of a Perplexity answer, by their `intended_usage`, and the text that they hold."""

import re
from typing import Any

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.sites.citations import link_marks
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.files import file_in_tab
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Said
from dual_bridge.wire.patch import Document, steps
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, dict_at, int_at, list_at, piece_at, text_at

_WORKFLOW, _WHOLE, _SOURCES = "workflow_root", "ask_text", "web_results"
_SECTION = re.compile(r"ask_text_\d+_markdown")  # `ask_text` again, cut where a widget stands
_ASSETS = ("unified_assets", "answer_assets_preview")
_MATHS = r"\\\((?:[^\\]|\\[^()])*+\\\)|\\\[(?:[^\\]|\\[^\[\]])*+\\\]|\$\$[^$]*+\$\$"
_CITATION = re.compile(rf"{_MATHS}|(?<!\\)\[(\d{{1,3}})\](?!\(https?:)")


def _holds_text(usage: str) -> bool:
    return usage in (_WORKFLOW, _WHOLE) or _SECTION.fullmatch(usage) is not None


def _text(holder: Any, whole: str) -> str:
    """The whole text comes last, and can number its citations otherwise than the chunks."""
    chunks = list_at(holder, "chunks")
    return text_at(holder, whole) or "".join(text_at(chunk) for chunk in chunks)


def _check(holder: Any, whole: str) -> None:
    if not piece_at(holder, whole):
        for chunk in list_at(holder, "chunks"):
            piece_at(chunk)


class Blocks:
    def __init__(self) -> None:
        self.shown: list[str] = []  # the blocks that the page shows as the answer
        self._documents: dict[str, Document] = {}
        self._doubted: set[str] = set()  # a patch may be missing, until the block comes whole

    def read(self, blocks: list[Any], *, is_last: bool) -> None:
        if is_last and any(_holds_text(text_at(b, "intended_usage")) for b in blocks):
            self._prefer(blocks)
        for block in blocks:
            usage = text_at(block, "intended_usage")
            if "diff_block" in dict_at(block):
                self._patch(usage, list_at(block, "diff_block", "patches"))
            else:
                whole = (value for key, value in dict_at(block).items() if key.endswith("_block"))
                self._replace(usage, next(whole, None))

    def doubt(self) -> None:
        self._doubted.update(self._documents)

    def lacks_pieces(self) -> bool:
        return any(map(_holds_text, self._doubted))

    def has_answer(self) -> bool:
        """Raises Unreadable if its text is not text."""
        holders = self._answers()
        for holder, whole in holders:
            _check(holder, whole)
        return bool(holders or self._assets())

    def said(self, model: str) -> Said:
        text = paragraphs(*(_text(holder, whole) for holder, whole in self._answers()))
        sources = list_at(self._block(_SOURCES), "web_results")

        def url_of(number: int) -> str:
            return text_at(sources, number - 1, "url") if number else ""

        thoughts = [_text(payload, "text") for payload in self._payloads(answer=False)]
        for usage in ("plan", "reasoning_plan"):
            thoughts += [text_at(g, "description") for g in list_at(self._block(usage), "goals")]
        text = link_marks(text, _CITATION, url_of)
        return Said(text, paragraphs(*thoughts), model, self._notes())

    def _block(self, usage: str) -> Any:
        return self._documents[usage].value if usage in self._documents else None

    def _items(self) -> list[Any]:
        workflow = list_at(self._block(_WORKFLOW), "steps")
        return [item for step in workflow for item in list_at(step, "items")]

    def _payloads(self, *, answer: bool) -> list[Any]:
        return [
            payload
            for item in self._items()
            if (payload := dict_at(item, "payload", "text_payload"))
            and ((payload.get("variant") or at(item, "variant")) == "answer") == answer
        ]

    def _answers(self) -> list[tuple[Any, str]]:
        """What holds the answer, with the key of its whole text. That depends on the model."""
        sections = [self._block(usage) for usage in self._documents if _SECTION.fullmatch(usage)]
        shapes = [
            [(block, "answer") for block in [self._block(_WHOLE)] if block],
            [(payload, "text") for payload in self._payloads(answer=True)],
            [(block, "answer") for block in sections if block],
        ]
        written = (shape for shape in shapes if any(_text(*holder) for holder in shape))
        return next(written, next(filter(None, shapes), []))

    def _assets(self) -> list[Any]:
        holders = [at(item, "payload", "sources_payload") for item in self._items()]
        holders += map(self._block, _ASSETS)
        return [asset for holder in holders for asset in list_at(holder, "assets")]

    def _notes(self) -> tuple[Note, ...]:
        widgets = [usage for usage in self.shown if not _holds_text(usage)]
        widgets += [kind for item in self._items() if "WIDGET" in (kind := text_at(item, "type"))]
        return (*map(_asset_note, self._assets()), *unknown_components(widgets))

    def _prefer(self, last: list[Any]) -> None:
        """Where the last frame has the answer, nothing that was streamed stands beside it."""
        repeated = Blocks()
        repeated.read(
            [block for block in last if "diff_block" not in dict_at(block)], is_last=False
        )
        if any(_text(*holder) for holder in repeated._answers()):
            streamed = set(filter(_holds_text, self._documents))
            for usage in streamed - {text_at(block, "intended_usage") for block in last}:
                del self._documents[usage]
                self._doubted.discard(usage)

    def _replace(self, usage: str, block: Any) -> None:
        offset = int_at(block, "chunk_starting_offset")
        if offset and not text_at(block, "answer"):  # only the new chunks, where there are no diffs
            chunks = list_at(self._block(usage), "chunks")
            if not 0 < offset <= len(chunks):
                self._doubted.add(usage)
                return
            chunks[offset:] = list_at(block, "chunks")
            block = {**block, "chunks": chunks}
        else:
            self._doubted.discard(usage)
        self._documents.setdefault(usage, Document()).apply("replace", [], block)

    def _patch(self, usage: str, patches: list[Any]) -> None:
        """One that does not fit ends nothing yet: the last frame may make up for it."""
        for patch in patches:
            path, operation = at(patch, "path"), text_at(patch, "op")
            if path == "" and operation in ("add", "replace"):
                self._replace(usage, at(patch, "value"))
            elif usage not in self._doubted:
                if usage not in self._documents:
                    self._documents[usage] = Document()
                try:
                    self._documents[usage].apply(operation, steps(path), at(patch, "value"))
                except Unreadable:
                    self._doubted.add(usage)


def _asset_note(asset: Any) -> Note:
    """A research report is an asset, and the answer's text only introduces it."""
    if "IMAGE" in text_at(asset, "asset_type"):
        return notes.IMAGE()
    names = (text_at(part, "name") for part in dict_at(asset).values())
    return file_in_tab(next(filter(None, names), ""))
