"""One answer, put together from its chunks, and how it ended. No I/O."""

import re
from contextlib import suppress

from pydantic import BaseModel, ConfigDict, ValidationError

from dual_bridge.chats.api.faults import Broken, Refused
from dual_bridge.chats.api.masking import masked, quotable
from dual_bridge.config.endpoints import Endpoint
from dual_bridge.core.errors import api as errors
from dual_bridge.core.limits import MAX_ANSWER_CHARS
from dual_bridge.core.notes import keys as notes
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.core.turn import Answer, Outcome, TurnState, Usage

# Servers that do not separate reasoning leave the model's own tags at the start of the text.
_THOUGHT = re.compile(r"\s*<think>\s*(.*?)(</think>\s*|\Z)", re.DOTALL)
_NATURAL_ENDS = {"stop", "eos", "eos_token", "end_turn", "stop_sequence"}


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, hide_input_in_errors=True)


class _Delta(_Part):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Choice(_Part):
    index: int | None = None
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(_Part):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: dict[str, object] | None = None
    error: object = None


class Reply:
    def __init__(self, endpoint: Endpoint, key: str | None, model: str) -> None:
        self._endpoint = endpoint
        self._key = key
        self._model = model
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._refusal: list[str] = []
        self._size = 0
        self._usage: Usage | None = None
        self.accepted = False
        self.finish_reason: str | None = None

    def feed(self, data: object) -> None:
        chunk = _Chunk.model_validate(data)
        if chunk.error:
            raise Refused(None, chunk.error, {})
        self._model = chunk.model or self._model
        if chunk.usage:
            counts = {
                "input_tokens": chunk.usage.get("prompt_tokens"),
                "output_tokens": chunk.usage.get("completion_tokens"),
            }
            with suppress(ValidationError):  # half a count is not worth an answer
                self._usage = Usage.model_validate(counts)
        for choice in chunk.choices or ():
            if choice.index:
                continue
            delta = choice.delta or choice.message or _Delta()
            self._add(self._text, delta.content)
            self._add(self._reasoning, delta.reasoning_content or delta.reasoning)
            self._add(self._refusal, delta.refusal)
            self.finish_reason = choice.finish_reason or self.finish_reason

    def answer(self, *, whole: bool = False) -> Answer:
        text, reasoning = "".join(self._text), "".join(self._reasoning)
        thought = None if reasoning else _THOUGHT.match(text)
        if thought and (thought[2] or not whole):
            text, reasoning = text[thought.end() :], thought[1].rstrip()
        return Answer(
            text=masked(well_formed(text), self._key, cut=not whole),
            reasoning=masked(well_formed(reasoning), self._key, cut=not whole),
            model=masked(well_formed(self._model), self._key),
            capture="api",
        )

    def ended(self, problem: Problem | None = None) -> Outcome:
        """The stream is over, or broke with `problem`. Only a finish reason makes it whole."""
        title, name, reason = self._endpoint.title, self._endpoint.name, self.finish_reason
        if not self.accepted:
            return self._outcome(TurnState.UNCERTAIN, problem or errors.NO_REPLY(title=title))
        if reason == "content_filter" or self._refusal:
            detail = quotable("".join(self._refusal) or "content_filter", self._key)
            return self.refused(errors.BLOCKED(title=title, detail=detail))
        if reason is None:
            return self._outcome(TurnState.INCOMPLETE, problem or errors.STREAM_CUT(title=title))
        if reason == "length":
            return self._outcome(TurnState.INCOMPLETE, errors.CUT_AT_LENGTH(name=name))
        if reason not in _NATURAL_ENDS:
            detail = quotable(reason, self._key)
            return self._outcome(TurnState.INCOMPLETE, errors.ODD_ENDING(detail=detail))
        if not self.answer(whole=True).text.strip():
            return self.refused(errors.EMPTY_RESPONSE())
        return self._outcome(TurnState.COMPLETED, None)

    def refused(self, problem: Problem) -> Outcome:
        outcome = self._outcome(TurnState.INCOMPLETE, problem)
        blocked = problem.code == errors.BLOCKED.code
        if outcome.text.strip() and not blocked:
            return outcome
        reasoning = "" if blocked else outcome.reasoning
        return outcome.model_copy(
            update={"state": TurnState.FAILED, "text": "", "reasoning": reasoning}
        )

    def stopped(self) -> Outcome:
        return self._outcome(TurnState.STOPPED, None)

    def _add(self, parts: list[str], piece: str | None) -> None:
        if not piece:
            return
        self._size += len(piece)
        if self._size > MAX_ANSWER_CHARS:
            self.finish_reason = None
            raise Broken(errors.TOO_LARGE(title=self._endpoint.title, name=self._endpoint.name))
        parts.append(piece)

    def _outcome(self, state: TurnState, problem: Problem | None) -> Outcome:
        whole = state is TurnState.COMPLETED
        said = "".join([*self._reasoning, *self._text])
        return Outcome(
            **dict(self.answer(whole=whole)),
            state=state,
            confirmed=whole,
            error=problem,
            usage=self._usage,
            notes=(notes.KEY_MASKED(),) if masked(said, self._key) != said else (),
        )
