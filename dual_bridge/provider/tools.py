"""The tools that a caller offers, and calls to them. The bridge never runs one."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from dual_bridge.core.model import new_id
from dual_bridge.provider.schema import Schema

Choice = Literal["auto", "none", "required"]


@dataclass(frozen=True)
class Tool:
    """A `freeform` tool takes one text, which the model passes as the argument `input`."""

    name: str
    description: str
    parameters: Schema
    namespace: str = ""
    freeform: bool = False

    @property
    def full_name(self) -> str:
        return f"{self.namespace}.{self.name}" if self.namespace else self.name


@dataclass(frozen=True)
class Call:
    """`arguments` is an object, except in a caller's history, which may hold anything."""

    name: str
    arguments: Any
    id: str = field(default_factory=lambda: f"call_{new_id()}", compare=False)

    @property
    def arguments_json(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False)

    @cached_property
    def canonical(self) -> str:
        """Equal for calls that a client has respaced or reordered, or whose 1.0 became 1."""
        arguments = json.loads(self.arguments_json, parse_int=float)
        return json.dumps([self.name, arguments], sort_keys=True)


def _folded(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name).casefold()


@dataclass(frozen=True)
class Toolset:
    """`only` names the tools that may be called in this reply; empty means all."""

    offered: tuple[Tool, ...] = ()
    choice: Choice = "auto"
    only: tuple[str, ...] = ()
    parallel: bool = True

    @property
    def callable(self) -> bool:
        return bool(self.offered) and self.choice != "none"

    @cached_property
    def digest(self) -> str:
        described = sorted((t.full_name, t.description, t.parameters.text) for t in self.offered)
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()

    def find(self, name: str) -> Tool | None:
        """The one tool of this name, if need be without its namespace, case and separators."""
        if exact := [tool for tool in self.offered if tool.full_name == name]:
            return exact[0]
        folded = _folded(name)
        alike = [t for t in self.offered if folded in (_folded(t.full_name), _folded(t.name))]
        return alike[0] if len(alike) == 1 else None
