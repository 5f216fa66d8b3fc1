"""One turn of Kimi's: frames that set, or append to, a message or one of its blocks."""

import base64
import re
from contextlib import suppress
from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.kimi.blocks import Blocks
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.records import TRAILER, Record
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import (
    at,
    dict_at,
    has_other_text,
    holds_text,
    int_at,
    list_at,
    piece_at,
    text_at,
)

_ERROR_KEYS = ("error", "code", "detail", "error_code")
_COMPLETED = "MESSAGE_STATUS_COMPLETED"


def _problem(error: Any) -> Problem:
    """The reason is more exact than the code: `resource_exhausted` also means a busy site."""
    details = [error, *(at(detail, "debug") for detail in list_at(error, "details"))]
    reasons = [text_at(detail, "reason") for detail in details]
    for detail in list_at(error, "details"):
        with suppress(ValueError):
            packed = base64.b64decode(text_at(detail, "value") + "==").decode("latin-1")
            reasons += re.findall("REASON_[A-Z_]+", packed)
    messages = [text_at(detail, "localizedMessage", "message") for detail in details]
    message = next(filter(None, messages), text_at(error, "message"))
    code = text_at(error, "code")
    problem = refusals.named(next(filter(None, reasons), code), message)
    is_vague = problem.template == errors.SITE_ERROR.template
    return refusals.named(code, message) if code and is_vague else problem


def _has_lost_text(frame: Any) -> bool:
    block, text = dict_at(frame, "block"), dict_at(frame, "block", "text")
    if "content" in text:
        return False
    return not block or has_other_text(text, set()) or holds_text(block, "content")


class KimiTurn(Reading):
    def __init__(self, conversation: str = "", model: str = "") -> None:
        super().__init__(conversation)
        self._model = model
        self._blocks = Blocks()
        self._answer: str | None = None  # the id of the assistant's message
        self._others: set[str] = set()  # the person's echoed message is COMPLETED first
        self._completed = False
        self._offset = 0
        self._resumed = False

    def refusal(self, value: Any) -> Problem | None:
        if type(value) is not dict:
            return None
        if value.keys().isdisjoint(_ERROR_KEYS) and not at(value, "block", "exception"):
            return None
        if exception := dict_at(value, "block", "exception"):
            return _problem(exception.get("error", exception))
        if error := dict_at(value, "error"):
            return _problem(error)
        return _problem(value) if text_at(value, "code") else super().refusal(value)

    def is_followed_by(self, record: Record) -> bool:
        opens = text_at(record.value, "message", "role") == "user"
        return opens and bool(self.outcome or self._answer is not None)

    def is_amended_by(self, record: Record) -> bool:
        message = dict_at(record.value, "message")
        is_ours = message.get("id", self._answer) == self._answer
        return bool(
            at(record.value, "block", "text", "content")
            or at(record.value, "block", "exception")
            or (is_ours and message.get("status", _COMPLETED) != _COMPLETED)
            or super().is_amended_by(record)
        )

    def resume(self) -> None:
        self._resumed = True

    def read(self, record: Record) -> None:
        frame = record.value
        if problem := self.refusal(frame):
            self.understood = True
            if not (self._completed and record.event == TRAILER):
                self.fail(problem)
            return
        if at(frame, "heartbeat") is not None or not self._is_new(int_at(frame, "eventOffset")):
            return
        if chat := dict_at(frame, "chat"):
            self.conversation = text_at(chat, "id") or self.conversation
            self._model = text_at(chat, "lastRequest", "options", "model") or self._model
        if message := dict_at(frame, "message"):
            self._read_message(message)
        if block := dict_at(frame, "block"):
            self._read_block(block, text_at(frame, "op"), text_at(frame, "mask"))
        if text_at(frame, "mask").startswith("block.text") and _has_lost_text(frame):
            raise Unreadable
        if search := at(frame, "ref", "search"):
            self._blocks.sources.add(search)
        if at(frame, "done") is not None:
            self.settle()

    def settle(self) -> None:
        if self._completed:
            if self._blocks.is_all_unknown():
                raise Unreadable
            self.finish()

    def said(self) -> Said:
        return self._blocks.said(self._model)

    def _is_new(self, offset: int | None) -> bool:
        """A resumed stream starts again, or at a frame that was seen, or at the next."""
        if self._resumed:
            if offset is None or offset > self._offset + 1:
                raise Gap
            if offset <= 1:
                self._blocks, self._answer = Blocks(), None
            elif offset <= self._offset:
                return False
            self._resumed = False
        self._offset = offset or self._offset
        return True

    def _read_message(self, message: dict[str, Any]) -> None:
        name, role = text_at(message, "id"), piece_at(message, "role")
        self.understood = True
        if not role and self._answer is None and not self.continues and at(message, "blocks"):
            raise Gap  # it may be the person's own
        if role not in ("", "assistant"):
            self._others.add(name)
        elif role:
            self._answer = name
        if role != "assistant" and (name in self._others or self._answer not in (None, name)):
            return
        self._blocks.sources.add_message(message)
        for block in list_at(message, "blocks"):
            if problem := self.refusal({"block": block}):
                self.fail(problem)
                return
            self._blocks.set(block)
        self._look_at(text_at(message, "status").removeprefix("MESSAGE_STATUS_"))

    def _read_block(self, block: dict[str, Any], operation: str, mask: str) -> None:
        self.understood = True
        if (owner := text_at(block, "messageId")) and owner in self._others:
            return
        self._completed &= not at(block, "text", "content")
        if operation == "set":
            self._blocks.set(block, mask)
        elif operation != "append":
            raise Unreadable
        elif block not in self._blocks and self._has_missed_its_start():
            raise Gap
        else:
            self._blocks.append(block)

    def _has_missed_its_start(self) -> bool:
        """Of a block that is appended to before it was set."""
        return not self.continues and (self._answer is None or bool(self.said().text))

    def _look_at(self, status: str) -> None:
        if status:
            self._completed = status == "COMPLETED"
        if status == "COMPLETED":
            if not self._blocks.lacks_sources():  # else they may come before `done`
                self.settle()
        elif status == "TRUNCATED":
            self.break_off(errors.LENGTH_LIMIT())
        elif status == "CANCELLED":
            self.stop()
        elif status == "ERROR":
            self.fail(errors.SITE_GAVE_UP())
