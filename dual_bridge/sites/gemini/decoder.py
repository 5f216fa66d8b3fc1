"""Gemini's StreamGenerate: cumulative snapshots, as JSON inside JSON.

Its newer transport goes to another host and is not decoded; there the page is read.
"""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites.base import Route, SiteDecoder
from dual_bridge.sites.decoder import Began, Opened
from dual_bridge.sites.markdown import in_prose
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.sites.replies import Reply
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, int_at, list_at, parse, parse_or_none, text_at

_SERVICE = r"(/u/\d+)?/_/BardChatUi/data/assistant\.lamda\.BardFrontendService"
_DONE = 2
_USAGE_LIMIT = 1037
# Stands where the page puts an image, a card or a canvas document.
_PLACEHOLDER = re.compile(r"http://googleusercontent\.com/\w+_(?:content|chip)/[\d_]+\n*")


def _payloads(frame: Any) -> list[Any]:
    return [item for item in list_at(frame) if at(item, 0) == "wrb.fr"]


class GeminiTurn(Reading):
    def __init__(self) -> None:
        super().__init__()
        self._reply = ""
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
        return bool(reply) and reply != self._reply and bool(self._reply or self.outcome)

    def is_amended_by(self, record: Record) -> bool:
        for item in _payloads(record.value):
            candidate = at(parse_or_none(text_at(item, 2)), 4, 0)
            if self._has_rival and at(candidate, 0) != at(self._candidate, 0):
                continue
            if text_at(candidate, 1, 0) not in ("", text_at(self._candidate, 1, 0)):
                return True
        return False

    def read(self, record: Record) -> None:
        for item in _payloads(record.value):
            self.understood = True
            if payload := text_at(item, 2):
                self._read_payload(parse(payload))
        # A code can come with a good answer, so it counts only when none is finished.
        self._problem = self._problem or self.refusal(record.value)
        if self._is_done() and text_at(self._candidate, 1, 0):
            self.finish()
        elif any(at(item, 0) == "e" for item in list_at(record.value)):
            self.settle()

    def settle(self) -> None:
        if self._problem:
            self.fail(self._problem)
        elif self._is_done():
            self.finish()

    def said(self) -> Said:
        text = text_at(self._candidate, 1, 0)
        has_image = "image_generation_content/" in text or bool(at(self._candidate, 12, 7, 0))
        if text.startswith("http://googleusercontent.com/card_content/"):
            text = text_at(self._candidate, 22, 0) or text
        told = [notes.IMAGE()] * has_image + [notes.TWO_ANSWERS()] * self._has_rival
        if "googleusercontent" in text:
            told += [notes.DOCUMENT()] * ("googleusercontent.com/immersive_entry_chip/" in text)
            text = in_prose(text, lambda prose: _PLACEHOLDER.sub("", prose))
        return Said(text, self._reasoning, self._model, tuple(told))

    def _is_done(self) -> bool:
        return int_at(self._candidate, 8, 0) == _DONE

    def _read_payload(self, payload: Any) -> None:
        self._reply = self._reply or text_at(payload, 1, 1)
        self._model = text_at(payload, 42) or self._model
        candidates = list_at(payload, 4)
        if not candidates:
            return
        self._has_rival |= len(candidates) > 1
        same = [c for c in candidates if at(c, 0) == at(self._candidate, 0)]
        if self._candidate and self._has_rival and not same:
            return
        candidate = (same or candidates)[0]
        if not isinstance(candidate, list) or not isinstance(at(candidate, 1, 0), str | None):
            raise Unreadable
        if same and len(candidate) > 1 and at(candidate, 1, 0) is None:
            candidate[1] = at(self._candidate, 1)  # this frame brings no text of its own
        self._candidate = candidate
        self._reasoning = text_at(candidate, 37, 0, 0) or self._reasoning


class GeminiDecoder(SiteDecoder[GeminiTurn]):
    def routes(self) -> Sequence[Route]:
        return ((f"POST {_SERVICE}/StreamGenerate", self._ask),)

    def new_turn(self) -> GeminiTurn:
        return GeminiTurn()

    def _ask(self, opened: Opened) -> Reply:
        form = dict(parse_qsl(opened.body.decode(errors="replace")))
        request = parse_or_none(text_at(parse_or_none(form.get("f.req", "")), 1))
        return self.begin(GeminiTurn(), Began("", text_at(request, 0, 0)))


DECODER = GeminiDecoder
