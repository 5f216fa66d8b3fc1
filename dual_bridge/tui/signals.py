"""What a widget asks of the screen or the app above it."""

from dataclasses import dataclass
from typing import Self

from textual.message import Message

from dual_bridge.core.phrase import Problem
from dual_bridge.tui.transcript.message import Tone


@dataclass
class Say(Message):
    tone: Tone
    text: str

    @classmethod
    def problem(cls, problem: Problem) -> Self:
        return cls("error", problem.message)


@dataclass
class Copy(Message):
    text: str


class KeysWanted(Message):
    """The keys that waited for a busy dialog may go on."""


@dataclass
class Perform(Message):
    action: str
