"""One turn of Gemini's. Both transports send the same response again and again, each time whole.

The older, StreamGenerate, wraps it as JSON inside JSON.
"""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites.gemini.answer import is_researching, said_by
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, int_at, list_at, parse, parse_or_none, text_at

_DONE = 2
_USAGE_LIMIT = 1037


def _payloads(frame: Any) -> list[Any]:
    return [item for item in list_at(frame) if at(item, 0) == "wrb.fr"]


class GeminiTurn(Reading):
    def __init__(self) -> None:
        super().__init__()
        self.reply = ""
        self._candidate: Any = None
        self._reasoning = self._model = ""
        self._has_rival = False
        self._problem: Problem | None = None

    def refusal(self, value: Any) -> Problem | None:
        for item in _payloads(value):
            if code := int_at(item, 5, 2, 0, 1, 0) or int_at(item, 5, 0):
                if code == _USAGE_LIMIT:
                    return errors.RATE_LIMITED()
                return errors.SITE_ERROR(detail=code)
        return None

    def is_followed_by(self, record: Record) -> bool:
        reply = text_at(parse_or_none(text_at(record.value, 0, 2)), 1, 1)
        return bool(reply) and reply != self.reply and bool(self.reply or self.outcome)

    def is_amended_by(self, record: Record) -> bool:
        responses = (parse_or_none(text_at(item, 2)) for item in _payloads(record.value))
        return any(map(self.is_rewritten_by, responses))

    def is_rewritten_by(self, response: Any) -> bool:
        candidate = at(response, 4, 0)
        if self._has_rival and at(candidate, 0) != at(self._candidate, 0):
            return False
        return text_at(candidate, 1, 0) not in ("", text_at(self._candidate, 1, 0))

    def read(self, record: Record) -> None:
        for item in _payloads(record.value):
            self.understood = True
            if payload := text_at(item, 2):
                self.read_response(parse(payload))
        # A code can come with a good answer, so it counts only when none is finished.
        self._problem = self._problem or self.refusal(record.value)
        if self.is_done() and text_at(self._candidate, 1, 0):
            self.finish()
        elif any(at(item, 0) == "e" for item in list_at(record.value)):
            self.settle()

    def settle(self) -> None:
        if self._problem:
            self.fail(self._problem)
        elif self.is_done():
            self.finish()

    def finish(self) -> None:
        if is_researching(self._candidate):
            self.break_off(errors.RESEARCH_RUNNING())
        super().finish()

    def said(self) -> Said:
        said = said_by(self._candidate)
        told = (*said.notes, *[notes.TWO_ANSWERS()] * self._has_rival)
        return Said(said.text, self._reasoning, self._model, told)

    def is_done(self) -> bool:
        return int_at(self._candidate, 8, 0) == _DONE

    def read_response(self, response: Any) -> None:
        self.reply = self.reply or text_at(response, 1, 1)
        self._model = text_at(response, 42) or self._model
        candidates = list_at(response, 4)
        if not candidates:
            return
        self._has_rival |= len(candidates) > 1
        same = [c for c in candidates if at(c, 0) == at(self._candidate, 0)]
        if self._candidate and self._has_rival and not same:
            return
        candidate = (same or candidates)[0]
        if not isinstance(candidate, list) or not isinstance(at(candidate, 1), list | None):
            raise Unreadable
        if not isinstance(at(candidate, 1, 0), str | None):
            raise Unreadable
        if same and len(candidate) > 1 and at(candidate, 1, 0) is None:
            candidate[1] = at(self._candidate, 1)  # this frame brings no text of its own
        self._candidate = candidate
        self._reasoning = text_at(candidate, 37, 0, 0) or self._reasoning
