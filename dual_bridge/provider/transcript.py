"""A caller's request, and the digests by which it and its conversation are known again."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from dual_bridge.provider.schema import Schema
from dual_bridge.provider.tools import Call, Toolset

Role = Literal["user", "assistant", "tool"]

_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)


@dataclass(frozen=True)
class File:
    """An image or document that came inline. `name` is safe as a file's name."""

    name: str
    media_type: str
    data: bytes = field(repr=False)

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True, slots=True)
class Message:
    """`result_of` is a tool message's call: its place in its batch, and its tool's name."""

    role: Role
    parts: tuple[str, ...]
    files: tuple[File, ...] = ()
    calls: tuple[Call, ...] = ()
    result_of: tuple[int, str] | None = None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.parts))


def _link(digest: str, role: str, text: str) -> str:
    return hashlib.sha256(f"{digest}\n{role}\n{text}".encode()).hexdigest()


def _with_message(digest: str, message: Message) -> str:
    text = message.text
    if message.role == "assistant":  # clients trim an answer, and some put its reasoning in front
        text = _REASONING.sub("", text).strip()
    digest = _link(digest, message.role, text)
    for call in message.calls:
        digest = _link(digest, "call", call.canonical)
    for file in message.files:
        digest = _link(digest, "file", file.sha256)
    return _link(digest, "result", json.dumps(message.result_of)) if message.result_of else digest


@dataclass(frozen=True)
class Transcript:
    """`output` is the schema of a structured answer. `model` and `effort` are the site's own."""

    site: str
    system: str
    messages: tuple[Message, ...]
    tools: Toolset = field(default_factory=Toolset)
    output: Schema | None = None
    model: str | None = None
    effort: str | None = None

    @cached_property
    def _chain(self) -> list[str]:
        """Entry n stands for the site, the system text and the first n messages."""
        chain = [_link(self.site, "system", self.system)]
        for message in self.messages:
            chain.append(_with_message(chain[-1], message))
        return chain

    @cached_property
    def digest(self) -> str:
        """Equal for requests that may share one answer."""
        tools, output = self.tools, self.output and self.output.text
        asked = [tools.digest, tools.choice, tools.only, tools.parallel, output]
        return _link(self._chain[-1], "request", json.dumps([*asked, self.model, self.effort]))

    def digest_with(self, answer: str, calls: tuple[Call, ...] = ()) -> str:
        """Of the conversation once it holds this answer."""
        return _with_message(self._chain[-1], Message("assistant", (answer,), calls=calls))

    @cached_property
    def extends(self) -> dict[str, int]:
        """The digest and length of each shorter transcript in here that ends in an answer."""
        return {
            self._chain[count]: count
            for count, message in enumerate(self.messages[:-1], start=1)
            if message.role == "assistant"
        }
