"""A chat completions request, checked and reduced to its text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from dual_bridge.core.errors import serve as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.core.plain import well_formed
from dual_bridge.engine.provider.transcript import Message, Transcript
from dual_bridge.server.failure import Failure
from dual_bridge.server.models import Models

SAMPLING = (
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "frequency_penalty",
    "presence_penalty",
    "repetition_penalty",
    "logit_bias",
    "seed",
    "stop",
    "reasoning_effort",
    "verbosity",
)
# What would change the kind of answer, each with the values that do not.
_PLAIN: dict[str, tuple[object, ...]] = {
    "n": (1,),
    "logprobs": (False,),
    "top_logprobs": (0,),
    "modalities": (["text"],),
    "audio": (),
    "response_format": ({"type": "text"},),
}
_UNSET: tuple[object, ...] = (None, [], {})
_KINDS = {"image_url": "an image (image_url)", "input_audio": "audio (input_audio)"}


class _Part(BaseModel):
    type: str = Field(pattern=r"^[\w.-]{1,40}$")
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: list[_Part] = Field(default_factory=list)
    tool_calls: list[dict[str, object]] | None = None
    function_call: dict[str, object] | None = None

    @field_validator("content", mode="before")
    @classmethod
    def _as_parts(cls, content: object) -> object:
        if isinstance(content, str):
            return [{"type": "text", "text": well_formed(content)}]
        return [] if content is None else content


class _Body(BaseModel):
    """Token limits and bookkeeping fields are not here, and so are ignored."""

    model: str
    messages: list[_Message] = Field(min_length=1)
    stream: bool | None = None


@dataclass(frozen=True)
class Completion:
    model: str
    stream: bool
    transcript: Transcript


def parse(raw: bytes, models: Models, *, ignore_sampling: bool) -> Completion:
    try:
        fields = json.loads(raw)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Failure(400, errors.NOT_JSON())
    try:
        body = _Body.model_validate(fields)
    except ValidationError as error:
        place = "".join(
            f"[{p}]" if isinstance(p, int) else f".{p}" for p in error.errors()[0]["loc"]
        )
        raise Failure(400, errors.BAD_FIELD(param=place[1:])) from None

    site = models.site_of(body.model)
    if problem := _unsupported(fields, ignore_sampling):
        raise Failure(400, problem)
    system, messages = [], []
    for number, message in enumerate(body.messages):
        text = _text(message, f"messages[{number}].content")
        if message.role == "system" or message.role == "developer":
            system.append(text)
        else:
            messages.append(Message("tool" if message.role == "function" else message.role, text))
    if not any(text.strip() for text in (*system, *(message.text for message in messages))):
        raise Failure(400, errors.NOTHING_TO_ANSWER(param="messages"))
    offers_tools = bool(fields.get("tools") or fields.get("functions"))
    transcript = Transcript(site, "\n\n".join(filter(None, system)), tuple(messages), offers_tools)
    return Completion(body.model, bool(body.stream), transcript)


def _unsupported(fields: Mapping[str, object], ignore_sampling: bool) -> Problem | None:
    for name in ("tool_choice", "function_call"):
        if fields.get(name) not in (*_UNSET, "auto", "none") and not _merely_allows(fields[name]):
            return errors.FORCED_TOOL(param=name)
    for name, plain in _PLAIN.items():
        if fields.get(name) not in (*_UNSET, *plain):
            return errors.UNSUPPORTED(param=name)
    given = [name for name in SAMPLING if fields.get(name) not in _UNSET]
    if given and not ignore_sampling:
        return errors.SAMPLING(param=given[0], names=", ".join(f"`{name}`" for name in given))
    return None


def _merely_allows(choice: object) -> bool:
    allowed = choice.get("allowed_tools") if isinstance(choice, dict) else None
    return isinstance(allowed, dict) and allowed.get("mode") == "auto"


def _text(message: _Message, param: str) -> str:
    texts = []
    for index, part in enumerate(message.content):
        if part.type not in ("text", "refusal"):
            kind = _KINDS.get(part.type, part.type)
            raise Failure(400, errors.NOT_TEXT(param=f"{param}[{index}]", kind=kind))
        text = part.text if part.type == "text" else part.refusal
        if text is None:
            raise Failure(400, errors.BAD_FIELD(param=f"{param}[{index}].{part.type}"))
        texts.append(text)
    # Calls made while the caller used another model; their results make no sense without them.
    for call in filter(None, (*(message.tool_calls or ()), message.function_call)):
        texts.append(f"[tool call] {json.dumps(call.get('function', call), ensure_ascii=False)}")
    return well_formed("\n".join(filter(None, texts)))
