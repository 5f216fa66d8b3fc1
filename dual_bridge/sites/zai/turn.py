"""One turn of z.ai's: pieces of one string, each with a phase, and edits to it."""

import re
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.citations import titled
from dual_bridge.sites.markdown import bounded, in_prose
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.sites.zai.content import Content
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import (
    at,
    dict_at,
    has_other_text,
    holds_text,
    int_at,
    piece_at,
    text_at,
)

_ANSWER_PHASES = ("", "answer", "final", "other", "done")
_TOOL_PHASES = ("tool_call", "tool_response")
_TEXTS = ("delta_content", "edit_content", "content")
_RESULT_ID = r"turn\d{1,4}[a-z]{1,20}\d{1,4}"
_RESULT = re.compile(rf"\[ref_id=({_RESULT_ID})†([^†\n]{{0,500}})†([^\s\]†]{{1,2000}})\]")
_MARKS = re.compile(rf"(?:【{_RESULT_ID}[^【】\n]{{0,200}}】)+")


def _completion(value: Any) -> dict[str, Any] | None:
    """A subagent has a scope of its own, with its own text and its own end."""
    is_ours = text_at(value, "data", "scope") in ("", "legacy")
    return dict_at(value, "data") if at(value, "type") == "chat:completion" and is_ours else None


def _holds_piece(frame: Any) -> bool:
    return holds_text(frame, "delta_content") or holds_text(frame, "edit_content")


def _has_lost_text(frame: Any, phase: str) -> bool:
    """Of a completion in which no text was found."""
    data = dict_at(frame, "data")
    moved = phase in ("answer", "") and has_other_text(data, {"phase", "scope", "role", "id"})
    return moved or not data or _holds_piece(frame)


class ZaiTurn(Reading):
    def __init__(self, conversation: str = "", model: str = "") -> None:
        super().__init__(conversation)
        self._model = model
        self._content = Content()
        self._saw_end = False
        self._pages: dict[str, tuple[str, str]] = {}

    def refusal(self, value: Any) -> Problem | None:
        data = _completion(value)
        error = at(data, "error") or at(data, "data", "error")
        if not error:
            return super().refusal(value)
        code, detail = text_at(error, "code"), text_at(error, "detail") or text_at(error, "message")
        if code == "MODEL_CONCURRENCY_LIMIT":
            return errors.SITE_BUSY()
        status = int_at(error, "code")
        problem = refusals.named(code or str(status or ""), detail or text_at(error))
        return refusals.of_reply(status, b"", problem) if status else problem

    def is_followed_by(self, record: Record) -> bool:
        """No frame opens a turn, so text after the end is another's."""
        return self._saw_end and self._has_text(record)

    def take(self, record: Record) -> None:
        # Not `outcome`: what follows a damaged frame is the rest of this turn, and no new one.
        self._saw_end |= at(_completion(record.value), "done") is True
        super().take(record)

    def is_amended_by(self, record: Record) -> bool:
        return self._has_text(record) or super().is_amended_by(record)

    def read(self, record: Record) -> None:
        if problem := self.refusal(record.value):
            self.fail(problem)
        elif (data := _completion(record.value)) is not None:
            self.understood = True
            phase = piece_at(data, "phase")
            if data.keys().isdisjoint(_TEXTS) and _has_lost_text(record.value, phase):
                raise Unreadable
            self._write(data, phase)
            if phase == "done" and data.get("done") is True:
                self.finish()
        elif not text_at(record.value, "data", "scope") and _holds_piece(record.value):
            raise Unreadable

    def said(self) -> Said:
        text, reasoning = self._content.split()

        @bounded
        def cite(match: re.Match[str]) -> str:
            names = re.findall(_RESULT_ID, match[0])
            return titled(self._pages[name] for name in names if name in self._pages) or match[0]

        if "【" in text:
            text = in_prose(text, lambda prose: _MARKS.sub(cite, prose))
        return Said(text, reasoning, self._model)

    def _has_text(self, record: Record) -> bool:
        return any(at(_completion(record.value), key) for key in _TEXTS)

    def _write(self, data: dict[str, Any], phase: str) -> None:
        piece, edit, whole = (piece_at(data, key) for key in _TEXTS)
        if phase in _TOOL_PHASES or edit:
            self._add_pages(piece + edit)
        if at(data, "edit_index") is not None and int_at(data, "edit_index") is None:
            raise Unreadable
        if edit or whole:
            self._content.cut((int_at(data, "edit_index") or 0) if edit else 0)
            is_aside = phase in ("thinking", *_TOOL_PHASES)
            self._content.append("thinking" if is_aside else "edit", edit or whole)
        elif phase in _TOOL_PHASES:
            # An empty thought parts what is written before a tool call from what follows it.
            self._content.append("thinking", piece if "glm_block" in piece else "")
        elif phase == "thinking":
            self._content.append("thinking", piece)
        elif piece and phase not in _ANSWER_PHASES:
            raise Unreadable
        elif piece:
            self._content.append("answer", piece)

    def _add_pages(self, result: str) -> None:
        """In the older stream a result is still JSON, inside its tool call's tag."""
        for name, title, url in _RESULT.findall(result.replace("\\u2020", "†")):
            self._pages[name] = re.sub(r"(?:\\u[0-9a-f]{4})+", _unescaped, title), url


def _unescaped(match: re.Match[str]) -> str:
    return match[0].encode().decode("unicode_escape")
