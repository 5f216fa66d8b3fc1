"""One turn of Perplexity's: frames of blocks, the last of which repeats them all."""

from dataclasses import replace
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes.options import OTHER_USED
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.sites import refusals
from dual_bridge.sites.perplexity.blocks import Blocks
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, list_at, text_at, texts_at

_ERROR_KEYS = ("error", "detail", "error_code")
_AUTOMATIC = ("", "pplx_pro", "turbo")  # "Best", which leaves the choice to the site
_NAME_CHARS = 100


def _status(frame: Any) -> str:
    return text_at(frame, "status").upper()


def _is_last(frame: Any) -> bool:
    """`text_completed` and `final` come earlier, and the text can still change after them."""
    return at(frame, "final_sse_message") is True and _status(frame) == "COMPLETED"


class PerplexityTurn(Reading):
    def __init__(self) -> None:
        super().__init__()
        self.entry = ""
        self._model = ""
        self._chosen = ""
        self._blocks = Blocks()
        self._saw_end = False

    def ids(self) -> list[str]:
        return [self.entry]

    def refusal(self, value: Any) -> Problem | None:
        if at(value, "status") == "PENDING" and value.keys().isdisjoint(_ERROR_KEYS):
            return None
        code = text_at(value, "error_code") or text_at(value, "detail", "error_code")
        if code or _status(value) == "FAILED":
            words = text_at(value, "message") or text_at(value, "text")
            # `text` is a message for the person, or else the whole run as JSON.
            return refusals.named(code, "" if words.startswith(("[", "{")) else words)
        return errors.CONTENT_BLOCKED() if _status(value) == "BLOCKED" else super().refusal(value)

    def is_followed_by(self, record: Record) -> bool:
        entry = text_at(record.value, "backend_uuid")
        if entry and self.entry and entry != self.entry:
            return True
        return self._saw_end and _status(record.value) == "PENDING"

    def take(self, record: Record) -> None:
        # Not `outcome`: what follows a damaged frame is the rest of this turn, and no new one.
        self._saw_end |= at(record.value, "final_sse_message") is True
        super().take(record)

    def is_amended_by(self, record: Record) -> bool:
        return _is_last(record.value) or super().is_amended_by(record)

    def resume(self) -> None:
        self._blocks.doubt()

    def read(self, record: Record) -> None:
        frame = record.value
        self.entry = self.entry or text_at(frame, "backend_uuid")
        if problem := self.refusal(frame):
            self.fail(problem)
            return
        blocks, is_last = list_at(frame, "blocks"), _is_last(frame)
        if not (blocks or _status(frame)):
            return
        self.understood = True
        self._model = text_at(frame, "display_model") or self._model
        self._chosen = text_at(frame, "user_selected_model") or self._chosen
        if "structured_answer_block_usages" in frame:
            shown = texts_at(frame, "structured_answer_block_usages")
            self._blocks.shown = shown or self._blocks.shown
        self._blocks.read(blocks, is_last=is_last)
        if is_last:
            self._conclude(frame)

    def said(self) -> Said:
        said = self._blocks.said(self._model)
        if not self._model or self._chosen in (*_AUTOMATIC, self._model):
            return said
        wanted, used = (well_formed(name[:_NAME_CHARS]) for name in (self._chosen, self._model))
        note = OTHER_USED(option="model", wanted=wanted, used=used)
        return replace(said, notes=(*said.notes, note))

    def _conclude(self, frame: Any) -> None:
        if at(frame, "text_completed") is False:  # the only trace of a stop
            self.stop()
        elif self._blocks.lacks_pieces():
            raise Gap
        elif not self._blocks.has_answer():  # it has moved to another block before
            raise Unreadable
        else:
            self.finish()
