"""One turn of Le Chat's: numbered lines, most of which patch one message or another."""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.mistral.message import check, said_in
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.patch import Document, steps
from dual_bridge.wire.records import Record
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, dict_at, holds_text, int_at, list_at, text_at

_PATCHES, _END, _DISCLAIMERS = "15", "8", "16"
_ANSWER_FIELDS = ("", "content", "contentChunks", "generationStatus")


def _patches(record: Record) -> list[Any]:
    is_message = at(record.value, "json", "type") == "message"
    return list_at(record.value, "json", "patches") if is_message else []


def _field(patch: Any) -> str:
    """The field of the message that a patch changes; empty for the whole message."""
    return text_at(patch, "path").removeprefix("/").partition("/")[0]


def _opens_answer(patch: Any) -> bool:
    return not _field(patch) and at(patch, "value", "role") == "assistant"


def _is_misplaced(patch: Any, message: Any) -> bool:
    """Text is appended only to a string that is there."""
    path = [int(s) if len(s) < 9 and s.isdecimal() else s for s in steps(at(patch, "path"))]
    target, is_text = at(message, *path), isinstance(at(patch, "value"), str)
    return is_text != isinstance(target, str | Rope) and path != ["content"]


def _is_garbled(event: Any) -> bool:
    kind = text_at(event, "type")
    return not kind or (kind == "message" and not isinstance(at(event, "patches"), list))


def _failed_call(value: Any) -> Problem | None:
    """tRPC nests a call's error deeper when it streams its replies."""
    if status := int_at(value, "data", "httpStatus"):
        said = refusals.named(text_at(value, "data", "code"), text_at(value, "message"))
        return refusals.of_reply(status, b"", said)
    children = list_at(value) or dict_at(value).values()
    return next(filter(None, map(_failed_call, children)), None)


class MistralTurn(Reading):
    def __init__(self, *, awaits_stream: bool = False) -> None:
        super().__init__()
        self.awaits_stream = awaits_stream
        self.is_created = False  # the site has taken a new chat's prompt
        self._id: str | None = None  # of the assistant's message
        self._others: set[str] = set()
        self._message = Document()
        self._flagged = False  # by moderation, which is told of the person's message

    def goes_on(self) -> bool:
        return self.awaits_stream and self.is_created

    def refusal(self, value: Any) -> Problem | None:
        return _failed_call(value) or super().refusal(at(value, "json") or value)

    def is_followed_by(self, record: Record) -> bool:
        return bool(self.outcome) and any(map(_opens_answer, _patches(record)))

    def is_amended_by(self, record: Record) -> bool:
        is_ours = at(record.value, "json", "messageId") == self._id
        return is_ours and any(_field(patch) in _ANSWER_FIELDS for patch in _patches(record))

    def read(self, record: Record) -> None:
        event = at(record.value, "json") or record.value
        if patches := _patches(record):
            self.understood = True
            for patch in patches:
                self._apply(text_at(event, "messageId"), patch)
            # Text that follows the marker leaves the answer open until the last line.
            if any(_field(patch) in ("", "generationStatus") for patch in patches):
                self._look_at_status()
        elif record.event == _END:
            self._look_at_status()
            if self._flagged:
                self.fail(errors.CONTENT_BLOCKED())
        elif record.event == _DISCLAIMERS or at(event, "type") in ("bootstrap", "chat"):
            self.understood = True
        elif problem := self.refusal(record.value):
            self.fail(problem)
        elif record.event not in ("", _PATCHES) and (words := text_at(event, "message")):
            self.fail(refusals.named("", words, int_at(event, "retryAfterSeconds")))
        elif holds_text(record.value, "op") or (record.event == _PATCHES and _is_garbled(event)):
            raise Unreadable

    def said(self) -> Said:
        return said_in(self._message.value)

    def _apply(self, message: str, patch: Any) -> None:
        field, value = _field(patch), at(patch, "value")
        if at(patch, "path") == []:  # as the whole message was named in 2025-11
            patch = {**patch, "path": "/"}
        if not (text_at(patch, "op") and isinstance(at(patch, "path"), str)):
            raise Unreadable
        if field == "moderationCategory":
            self._flagged |= value not in (None, "safe")
        if _opens_answer(patch):
            if message != self._id and self.said().text:
                raise Unreadable  # a second answer, which would hide the first
            self._id = message
        if message != self._id:
            if not field and isinstance(value, dict):
                self._others.add(message)
            elif field == "contentChunks" and (self._id is None or message not in self._others):
                raise Gap
            return
        if at(patch, "op") == "append" and _is_misplaced(patch, self._message.value):
            raise Unreadable
        try:
            path = steps(at(patch, "path"))
            self._message.apply(text_at(patch, "op"), [] if path == [""] else path, value)
        except Unreadable:
            if field in _ANSWER_FIELDS:
                raise

    def _look_at_status(self) -> None:
        status = text_at(self._message.value, "generationStatus")
        if status == "success":
            check(self._message.value)
            if self._flagged and not self.said().text:
                self.fail(errors.CONTENT_BLOCKED())
            self.finish()
        elif status in ("failed", "error"):
            self.fail(errors.CONTENT_BLOCKED() if self._flagged else errors.SITE_GAVE_UP())
        elif status in ("canceled", "cancelled", "stopped"):
            self.stop()
