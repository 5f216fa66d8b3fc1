"""One turn of Qwen's: its candidates, its errors and its end."""

from typing import Any

from dual_bridge.core.errors import answer as errors
from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.sites import refusals
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.qwen.phases import ANSWER_PHASES, THINKING_PHASES, Phases
from dual_bridge.sites.qwen.resume import rejoin, starts_at_the_top
from dual_bridge.sites.qwen.sources import Sources
from dual_bridge.sites.qwen.tools import ToolFrames
from dual_bridge.sites.reading import Reading, Said, is_withdrawal
from dual_bridge.wire.records import DONE, Record
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Gap, Unreadable
from dual_bridge.wire.values import at, dict_at, int_at, list_at, text_at, texts_at


def _problem(error: Any) -> Problem:
    problem = refusals.described(error)
    hours = int_at(error, "num")
    if problem.code == "RATE_LIMITED" and hours:
        return refusals.rate_limited(hours * 3600)
    return problem


def _holds_delta(frame: dict[str, Any]) -> bool:
    return any(at(value, 0, "delta") for value in frame.values())


class QwenTurn(Reading):
    def __init__(self, conversation: str = "", model: str = "", joined: bool = False) -> None:
        super().__init__(conversation)
        self.response = ""  # the candidate that is followed
        self.others: set[str] = set()
        self._strays: set[str] = set()  # others that were neither announced nor finished
        self._model = model
        self._joined = joined
        self._sources = Sources()
        self._tools = ToolFrames()
        self._phases = Phases(self._sources)
        self._announced = False  # this stream opened with `response.created`
        self._before: Phases | None = None  # what came before a resume
        self._doubtful = False
        self._answer_closed = False
        self._may_be_over = False
        self._tool_problem: Problem | None = None

    def ids(self) -> list[str]:
        return [self.response, *self.others]

    def refusal(self, value: Any) -> Problem | None:
        verdicts = " ".join(texts_at(value, "ret"))
        if "USER_VALIDATE" in verdicts or "RGV587" in verdicts:
            return errors.HUMAN_CHECK()
        if "_____tmd_____" in text_at(value, "data", "url"):
            return errors.HUMAN_CHECK()
        if error := at(value, "error"):
            return _problem(error)
        if at(value, "success") is False:
            return _problem(at(value, "data") or value)
        if verdicts.startswith("FAIL"):
            return refusals.named(verdicts)
        return refusals.in_envelope(value)

    def is_followed_by(self, record: Record) -> bool:
        created = dict_at(record.value, "response.created")
        if not created or not self.response or text_at(created, "response_id") in self.others:
            return False
        return bool(self.outcome) or not int_at(created, "response_index")

    def is_amended_by(self, record: Record) -> bool:
        frame, delta = record.value, at(record.value, "choices", 0, "delta")
        if text_at(frame, "response_id") not in ("", self.response):
            return False
        if problem := self.refusal(frame):
            return is_withdrawal(problem)
        if at(frame, "choices", 0, "finish_reason") == "content_filter":
            return True
        return text_at(delta, "phase") in ANSWER_PHASES and bool(text_at(delta, "content"))

    def resume(self) -> None:
        if self._phases.text or not (self._before or self._joined):
            text, before = self._text(), self._before
            if text is not None:
                self._phases.text = Rope(text)
                self._before = self._phases
            elif not (before and str(before.text).startswith(str(self._phases.text))):
                self._doubtful = True  # more than a replay that had not yet caught up
        self._phases, self._announced = Phases(self._sources), False

    def read(self, record: Record) -> None:
        frame = record.value
        if frame == DONE or at(frame, "done") is True:
            if self._answer_closed or self._may_be_over:
                self._finish()
            return
        if not isinstance(frame, dict):
            if isinstance(frame, list) and any(at(item, "choices") for item in frame):
                raise Unreadable
            return
        if "response.created" in frame:
            self._create(frame["response.created"])
        elif self._is_ours(frame):
            self._read_frame(frame)

    def settle(self) -> None:
        if self._may_be_over:
            self._finish()
        elif self._tool_problem:
            self.fail(self._tool_problem)

    def finish_with(self, text: str) -> None:
        self._phases.text = Rope(text)
        self._before, self._joined = None, False
        self.finish()

    def said(self) -> Said:
        now, before = self._phases, self._before or Phases(self._sources)
        text = self._text()
        if text is None:
            text = str(before.text) or str(now.text)
        told = [notes.IMAGE()] * (now.has_image or before.has_image)
        told += [notes.TWO_ANSWERS()] * bool(self.others)
        told += unknown_components(now.unknown)
        earlier, reasoning = before.reasoning(), now.reasoning()
        if not reasoning.startswith(earlier) and not earlier.endswith(reasoning):
            reasoning = earlier + reasoning
        return Said(
            self._sources.linked(text),
            max(reasoning, earlier, key=len),
            self._model,
            tuple(told),
            self._tools.used(),
        )

    def _text(self) -> str | None:
        if self._before:
            before = self._before
            return rejoin(str(before.text), before.last_count, self._phases, self._announced)
        if self._joined and not starts_at_the_top(self._phases, self._announced):
            return None
        return str(self._phases.text)

    def _create(self, created: Any) -> None:
        self.understood = True
        response = text_at(created, "response_id")
        self.conversation = self.conversation or text_at(created, "chat_id")
        first = not self.response and not int_at(created, "response_index")
        if first or response == self.response:
            self.response, self._announced = response, True
        else:
            self.others.add(response)
            self._strays.discard(response)

    def _is_ours(self, frame: dict[str, Any]) -> bool:
        response = text_at(frame.get("response.stopped", frame), "response_id")
        if response and response not in self.others and "choices" in frame:
            self.response = self.response or response
            if response != self.response:
                self.others.add(response)
                self._strays.add(response)
        elif response in self._strays and at(frame, "choices", 0, "delta", "status") == "finished":
            self._strays.remove(response)
        return response not in self.others

    def _read_frame(self, frame: dict[str, Any]) -> None:
        self._model = text_at(frame, "selected_model_id") or self._model
        if "sources" in frame:
            self._sources.add(list_at(frame, "sources"))
        if choice := dict_at(frame, "choices", 0):
            self._read_choice(frame, choice)
        elif frame.get("choices") or ("response_id" in frame and _holds_delta(frame)):
            raise Unreadable
        if problem := self.refusal(frame):
            self.fail(problem)
        elif "response.stopped" in frame:
            self.stop()
        elif "response.info" in frame:
            self.understood = True

    def _read_choice(self, frame: dict[str, Any], choice: dict[str, Any]) -> None:
        delta, reason = dict_at(choice, "delta"), choice.get("finish_reason")
        phase, status = text_at(delta, "phase"), delta.get("status")
        self.understood |= bool(delta)
        if not delta and any(choice[key] for key in choice.keys() - {"index", "finish_reason"}):
            raise Unreadable
        self._tools.add(delta, self._phases.text)
        if status == "error":
            error = at(frame, "error") or at(delta, "extra", "error") or delta.get("error")
            problem = _problem(error or delta.get("extra") or delta.get("content"))
            if delta.get("role") == "function":
                self._tool_problem, self._may_be_over = problem, False  # the model may go on
            else:
                self.fail(problem)
            return
        self._phases.add(delta, frame.get("usage"))
        if phase == "KeepAlive" or at(frame, "error"):
            return
        if self._phases.text and phase in ANSWER_PHASES:
            self._tool_problem = None
        closes = status == "finished" and delta.get("role") != "function"
        self._answer_closed = closes and phase in ANSWER_PHASES
        last = closes and phase not in THINKING_PHASES and not {"usage", "timestamp"} & set(frame)
        # Such a frame in a tool's phase is the end only if nothing follows it.
        self._may_be_over = last
        if reason == "length":
            self.break_off(errors.LENGTH_LIMIT())
        elif reason == "content_filter":
            self.fail(errors.CONTENT_BLOCKED())
        elif (last or reason == "stop") and (phase in ANSWER_PHASES or phase == "image_gen"):
            self._finish()

    def _finish(self) -> None:
        text = self._text()
        replayed = self._announced and text == str(self._phases.text)
        if text is None or (self._doubtful and not replayed) or (self._strays and self._announced):
            raise Gap
        if any(self._phases.unknown.values()) or (self._phases.unknown and not text):
            raise Unreadable
        if not text and not self._phases.has_image and self._tool_problem:
            self.fail(self._tool_problem)
        self.finish()
