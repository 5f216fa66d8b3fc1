"""One turn of ChatGPT's, over whichever streams carry it."""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.sites import refusals
from dual_bridge.sites.chatgpt import messages, research
from dual_bridge.sites.chatgpt.deltas import is_delta
from dual_bridge.sites.chatgpt.guest import GuestAnswer
from dual_bridge.sites.chatgpt.source import Source
from dual_bridge.sites.chatgpt.topic import Topic
from dual_bridge.sites.reading import Reading, Said
from dual_bridge.wire.records import DONE, Record
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, int_at, list_at, text_at

_UNFINISHED = ("in_progress", "finished_partial_completion")


def unnamed_topic(conversation: str) -> str:
    """Stands for the topic of a turn that ended, as by Stop, before it learnt the name."""
    return f"{conversation}/topic"


def _is_blocked(event: Any) -> bool:
    return at(event, "moderation_response", "blocked") is True


class ChatGptTurn(Reading):
    def __init__(self, conversation: str = "", prompt_id: str = "") -> None:
        super().__init__(conversation)
        self.prompt_id = prompt_id
        self.exchange = ""
        self.topic_ids: set[str] = set()
        self.topic: Topic | None = None
        self.socket = ""
        self._http = self._shown = Source()
        self._guest = GuestAnswer()
        self._has_variants = False
        self._lost = False  # resumed from a place that we never reached

    def ids(self) -> list[str]:
        topics = self.topic_ids or [self.exchange or unnamed_topic(self.conversation)]
        return [self.conversation, *topics]

    def said(self) -> Said:
        if self._guest.has_text():
            return self._guest.said()
        return messages.said_in(self._shown.messages(), self._has_variants)

    def goes_on(self) -> bool:
        return self._http.handed_off or bool(self.socket)

    def is_followed_by(self, record: Record) -> bool:
        value = record.value
        if text_at(value, "v"):
            return False
        if record.event == "delta_encoding" or at(value, "detail", "kind") == "started":
            return bool(self.outcome or self._shown.messages() or self._guest.has_text())
        message = at(value, "message") or at(value, "v", "message")
        if messages.role(message) == "user" and not messages.is_hidden(message):
            return bool(self.outcome or self._shown.latest_answers())
        error = self.outcome.error if self.outcome else None
        damaged = error is not None and error.code == errors.STREAM_PARSE_ERROR.code
        return bool(self.outcome) and not damaged and messages.is_visible(at(value, "message"))

    def is_amended_by(self, record: Record) -> bool:
        return _is_blocked(record.value) or super().is_amended_by(record)

    def resume(self, offset: int | None) -> None:
        """Offset 0 tells the turn again. Any other counts the events that the page has had."""
        if offset:
            self._http = self._shown
            self._http.resume_at(offset)
        else:
            self._http = Source()
        self._lost, self.socket = offset is None, ""

    def read(self, record: Record) -> None:
        if self._lost and record.event != "delta_encoding":
            raise Gap
        self._lost = False
        self._read(self._http, record)

    def read_item(self, item: dict[str, Any]) -> None:
        """An item of the turn's topic."""
        topic = self.topic = self.topic or Topic()
        kind = item.get("type")
        if topic.source is self._http or kind not in ("stream-item", "done"):
            return  # a resume has taken over
        for record in topic.add(item) if kind == "stream-item" else topic.close():
            if self.outcome and self.is_amendable and self.is_amended_by(record):
                self.reopen()
            if not self.outcome:
                self._read(topic.source, record)

    def take_whole(self, whole: list[Any]) -> None:
        """The turn's messages, from the history or an update, in place of a stream's."""
        source = Source()
        for message in whole:
            source.keep({"message": message})
        if self._is_over(source):
            self._conclude(source)

    def take_report(self, later: list[Any]) -> None:
        """Messages that came after the turn's end, which may hold its research report."""
        error = self.outcome.error if self.outcome else None
        if error and error.code == errors.RESEARCH_RUNNING.code and research.report_in(later):
            self.reopen()
            for message in later:
                self._shown.keep({"message": message})
            self.finish()

    def told(self) -> list[Any]:
        return self._shown.messages()

    def settle(self) -> None:
        if self._is_over(self._shown):
            self._conclude(self._shown)

    def abandon(self) -> None:
        if self.topic and self.topic.has_gap:
            self.break_off(errors.STREAM_GAP())
        super().abandon()

    def _answer(self) -> list[Any]:
        return messages.answer_of(self._shown.messages(), self._has_variants)[0]

    def _read(self, source: Source, record: Record) -> None:
        if record.event in ("delta", "") and source.take_piece(record.value):
            return
        value, kind = record.value, text_at(record.value, "type")
        if record.event == "delta_encoding":
            if value != "v1":
                raise Unreadable
            self.understood = source.has_header = True
            return
        self.conversation = self.conversation or text_at(value, "conversation_id")
        if value == DONE:
            if not source.was_done and self._is_over(source):
                self._conclude(source)
            source.was_done = True
        elif kind == "resume_conversation_token":
            self.understood = True
        elif record.event == "ping" or not source.is_new(value):
            return
        elif is_delta(value) and record.event in ("", "delta", "message"):
            self._read_document(source, source.deltas.apply(value))
        elif record.event == "delta":
            raise Unreadable
        elif _is_blocked(value):
            self.fail(errors.CONTENT_BLOCKED())
        elif kind:
            self._read_typed(source, kind, value)
        elif record.event not in ("", "message", "error"):
            if is_delta(value):
                raise Unreadable
        elif isinstance(at(value, "message"), dict) or self.refusal(value):
            self._read_document(source, value)

    def _read_document(self, source: Source, document: Any) -> None:
        self.understood = True
        if source.keep(document):
            metadata = at(document, "message", "metadata")
            self._shown = source
            self.conversation = self.conversation or text_at(document, "conversation_id")
            self.exchange = self.exchange or text_at(metadata, "turn_exchange_id")
            self.continues |= at(metadata, "message_type") == "continue"
        if problem := self.refusal(document):
            self.fail(problem)

    def _read_typed(self, source: Source, kind: str, event: Any) -> None:
        match kind:
            case "message_stream_complete":
                if not source.handed_off or self._is_over(source):
                    self._conclude(source)
            case "stream_handoff":
                source.handed_off = True
                self.exchange = text_at(event, "turn_exchange_id") or self.exchange
                self.topic_ids.update(text_at(o, "topic_id") for o in list_at(event, "options"))
            case "num_variants_in_stream":
                self._has_variants = (int_at(event, kind) or 0) > 1
            case "main_stream_complete":
                self._has_variants |= bool(at(event, "alternate_response_expected"))
            case "content":
                self._guest.add(event)
            case "control":
                self._read_control(at(event, "detail"))
            case "end":
                if self._guest.complete:
                    self.finish()
            case "error":
                self.fail(self.refusal(event) or refusals.described(event))
            case _:
                if "markdown" in event and "revision" in event:
                    raise Unreadable
                return
        self.understood = True

    def _read_control(self, detail: Any) -> None:
        self.conversation = self.conversation or text_at(detail, "conversationId")
        if at(detail, "kind") != "terminal-received":
            return
        ending = text_at(detail, "terminalKind")
        if ending not in ("complete", ""):
            self.fail(refusals.named(ending, text_at(detail, "message")))
        elif self._guest.complete or not self._guest.has_text():
            self.finish()

    def _is_over(self, source: Source) -> bool:
        """Whether the answer itself says that it has ended."""
        told = source.messages()
        last = messages.answer_of(told, self._has_variants)[0][-1:]
        ending = text_at(last, 0, "metadata", "finish_details", "type")
        if ending in ("max_tokens", "interrupted", "content_filter"):
            return True
        if any(map(messages.is_suppressed, told)):
            return True
        if not source.handed_off and messages.is_closing(at(told, -1)):
            return True
        # An image's card ends a turn that has no text.
        return any(map(messages.ends_turn, last or filter(messages.has_image, told)))

    def _conclude(self, source: Source) -> None:
        self._shown = source
        answer = self._answer()
        ending = text_at(answer, -1, "metadata", "finish_details", "type")
        if ending == "interrupted":
            self.stop()
        elif ending == "max_tokens":
            self.break_off(errors.LENGTH_LIMIT())
        elif ending == "content_filter":
            self.fail(errors.CONTENT_BLOCKED())
        elif text_at(answer, -1, "status") in _UNFINISHED:
            self.break_off(errors.SITE_GAVE_UP())
        elif research.is_started(self.told()) and not research.report_in(self.told()):
            self.break_off(errors.RESEARCH_RUNNING())
        elif not answer and self._hides_an_answer():
            raise Unreadable
        else:
            self.finish()

    def _hides_an_answer(self) -> bool:
        """Fragments without their merged message, or a last word of a kind that is not known."""
        told, said = self._shown.messages(), self.said()
        if said.text or notes.IMAGE() in said.notes:
            return False
        return any(
            (at(m, "metadata", "is_message_fragment") or text_at(m, "channel") == "final")
            and (messages.raw_text(m) or at(m, "content", "parts") is None)
            for m in told
        )
