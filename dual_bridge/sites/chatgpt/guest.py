"""The logged-out page's own protocol: NDJSON revisions of Markdown."""

from typing import Any

from dual_bridge.sites.chatgpt.components import as_markdown
from dual_bridge.sites.chatgpt.markers import resolve
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Said
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, has_other_text, int_at, list_at, piece_at, text_at

_NOT_TEXT = {"type", "mode", "status", "messageId", "conversationId"}


class _Message:
    def __init__(self) -> None:
        self.text = Rope()
        self.revision: int | None = None
        self.rendition = ""
        self.references: list[Any] = []
        self.complete = False


class GuestAnswer:
    def __init__(self) -> None:
        self._messages: dict[str, _Message] = {}

    @property
    def complete(self) -> bool:
        return bool(self._messages) and next(reversed(self._messages.values())).complete

    def add(self, record: Any) -> None:
        message = self._messages.setdefault(text_at(record, "messageId"), _Message())
        revision, base = int_at(record, "revision"), int_at(record, "baseRevision")
        mode = at(record, "mode")
        if mode == "replace":
            message.text = Rope()
        elif mode != "append":
            raise Unreadable
        elif revision is not None and revision <= (message.revision or 0):
            return
        elif base and base != message.revision:
            raise Gap
        if "markdown" not in record and has_other_text(record, _NOT_TEXT):
            raise Unreadable  # the text has moved
        message.text.append(piece_at(record, "markdown"))
        message.revision, message.complete = revision, at(record, "status") == "complete"
        message.rendition = text_at(record, "dil", "fallbackMarkdown") or message.rendition
        message.references = list_at(record, "references") or message.references

    def has_text(self) -> bool:
        return any(message.text for message in self._messages.values())

    def said(self) -> Said:
        parts = [(as_markdown(str(m.text), m.rendition, {}), m) for m in self._messages.values()]
        return Said(
            paragraphs(*(resolve(part.text, message.references, {}) for part, message in parts)),
            notes=tuple(note for part, _ in parts for note in part.notes),
        )
