"""One turn of DeepSeek's: a snapshot of the response, then patches to it."""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.deepseek.references import answer_in
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Reading, Said, ran
from dual_bridge.wire.patch import Document, steps
from dual_bridge.wire.records import Record
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, int_at, list_at, text_at

_OPERATIONS = {"SET": "replace", "APPEND": "append", "DELETE": "remove"}
_FRAGMENTS = ["response", "fragments"]
_LAST_TEXT = [*_FRAGMENTS, "-1", "content"]
_TEXTS = ("content", "thinking_content")
_KNOWN_FRAGMENTS = ("RESPONSE", "THINK", "TOOL_", "TIP", "SEARCH", "TEMPLATE_RESPONSE")


class _Patches:
    """A missing path or operation repeats the last one of its own level."""

    def __init__(self, document: Document, base: list[str]) -> None:
        self._document, self._base = document, base
        self._path: list[str] = []
        self._operation = "SET" if base else ""

    def apply(self, patch: Any) -> None:
        if not isinstance(patch, dict):
            raise Unreadable
        if "p" in patch:
            self._path = steps(patch["p"])
        self._operation = text_at(patch, "o") or self._operation
        path, value = self._base + self._path, patch.get("v")
        if isinstance(value, str) and path in ([], _FRAGMENTS):
            self._document.apply("append", _LAST_TEXT, value)
        elif self._operation == "BATCH" and isinstance(value, list):
            children = _Patches(self._document, path)
            for child in value:
                children.apply(child)
        elif path[-1:] == ["content"] and not isinstance(value, str | None):
            raise Unreadable
        else:
            try:
                self._document.apply(self._edit_of(patch, path), path, value)
            except Unreadable:
                if _bears_on_the_answer(path):
                    raise

    def _edit_of(self, patch: dict[str, Any], path: list[str]) -> str:
        if path[-1:] == ["status"]:
            return "replace"  # a word, which is never added to
        # Text is replaced only where the stream says so: a wrong guess would cut the answer.
        is_text = bool(path) and path[-1] in _TEXTS
        if self._operation in ("", "BATCH") or (is_text and not patch.keys() & {"p", "o"}):
            return "append" if is_text or path == _FRAGMENTS else "replace"
        return _OPERATIONS.get(self._operation, "")


def _bears_on_the_answer(path: list[str]) -> bool:
    if path[:2] == _FRAGMENTS:
        return len(path) < 4 or path[3] in ("content", "type")
    return len(path) < 2 or path[1] in (*_TEXTS, "status")


def _is_bare_piece(value: dict[str, Any]) -> bool:
    """The shape of `{"v": "text"}`, under another name."""
    return len(value) == 1 and "type" not in value and any(text_at(value, key) for key in value)


class DeepSeekTurn(Reading):
    def __init__(self, conversation: str = "") -> None:
        super().__init__(conversation)
        self._document = Document()
        self._patches: _Patches | None = None

    def ids(self) -> list[str]:
        message = int_at(self._document.value, "response", "message_id")
        return [f"{self.conversation}/", f"{self.conversation}/{message}"]

    def refusal(self, value: Any) -> Problem | None:
        if at(value, "type") == "error":
            return refusals.named(text_at(value, "finish_reason"), text_at(value, "content"))
        if refusals.is_other_event(value):
            return None
        if at(value, "data", "biz_data", "is_muted") or at(value, "data", "biz_data", "mute_until"):
            until = int_at(value, "data", "biz_data", "mute_until")
            return refusals.suspended(text_at(value, "data", "biz_msg") or "muted", until)
        for reply, prefix in ((value, ""), (at(value, "data"), "biz_")):
            if code := int_at(reply, f"{prefix}code"):
                return refusals.named(str(code), text_at(reply, f"{prefix}msg"))
        return refusals.in_envelope(value)

    def is_followed_by(self, record: Record) -> bool:
        return record.event == "ready" and bool(self.outcome or self._patches)

    def is_amended_by(self, record: Record) -> bool:
        is_patch = record.event in ("", "message") and at(record.value, "v") is not None
        return is_patch or super().is_amended_by(record)

    def resume(self) -> None:
        """Only a new snapshot proves that nothing was missed."""
        self._patches = None

    def read(self, record: Record) -> None:
        value = record.value
        if record.event in ("hint", "toast", "error"):
            if at(value, "type") == "error" or record.event == "error":
                words = text_at(value, "content") or text_at(value, "error")
                self.fail(refusals.named(text_at(value, "finish_reason"), words))
        elif record.event not in ("", "message"):
            self.understood |= record.event == "ready"
            if record.event == "close":
                self.settle()
            elif at(value, "v") is not None:
                raise Unreadable
        elif isinstance(value, dict) and "v" in value:
            self._patch(value)
        elif problem := self.refusal(value):
            self.fail(problem)
        elif at(value, "p") or (isinstance(value, dict) and _is_bare_piece(value)):
            raise Unreadable

    def settle(self) -> None:
        """`INCOMPLETE` comes before its reason, so it means a length limit only if none follows."""
        if text_at(self._document.value, "response", "status") == "INCOMPLETE":
            self.break_off(errors.LENGTH_LIMIT())

    def said(self) -> Said:
        response = at(self._document.value, "response")
        fragments = list_at(response, "fragments")
        thoughts = [text_at(f, "content") for f in fragments if text_at(f, "type") == "THINK"]
        return Said(
            answer_in(response),
            paragraphs(*thoughts) or text_at(response, "thinking_content"),
            text_at(response, "model"),
            unknown_components(text_at(f, "type") for f in self._unknown_fragments()),
            ran(kind for f in fragments if (kind := text_at(f, "type")).startswith("TOOL_")),
        )

    def _patch(self, patch: dict[str, Any]) -> None:
        self.understood = True
        if not patch.get("p") and isinstance(at(patch, "v", "response"), dict):
            self._patches = _Patches(self._document, [])
        if self._patches is None:
            raise Gap
        self._patches.apply(patch)
        self._look_at(text_at(self._document.value, "response", "status"))

    def _look_at(self, status: str) -> None:
        if status == "FINISHED":
            self._finish()
        elif status.startswith(("CONTENT_FILTER", "CONTEXT_LENGTH", "TIMEOUT", "FAIL", "ERROR")):
            self.fail(refusals.named(status))

    def _finish(self) -> None:
        kinds = [text_at(f, "type") for f in list_at(self._document.value, "response", "fragments")]
        unknown = self._unknown_fragments()
        if "TEMPLATE_RESPONSE" in kinds:
            self.fail(errors.CONTENT_BLOCKED())
        elif unknown and (any(at(f, "content") for f in unknown) or not self.said().text):
            raise Unreadable
        else:
            self.finish()

    def _unknown_fragments(self) -> list[Any]:
        fragments = list_at(self._document.value, "response", "fragments")
        return [f for f in fragments if not text_at(f, "type").startswith(_KNOWN_FRAGMENTS)]
