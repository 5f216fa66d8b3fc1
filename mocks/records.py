"""What a mock's server saw and what it meant: the judge of a test. Times are `time.time()`."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

PATIENCE_S = 30.0

Outcome: TypeAlias = Literal["generating", "finished", "stopped", "cut", "error"]


@dataclass(frozen=True)
class File:
    name: str
    sha256: str


@dataclass
class Prompt:
    text: str
    conversation: str
    at: float
    action: str = "next"  # "variant" when an answer is regenerated
    answer: str = ""  # all that the site meant to say, as Markdown
    reasoning: str = ""
    outcome: Outcome = "generating"  # at the site: it can finish with nobody listening
    chosen: dict[str, object] = field(default_factory=dict)  # in the page's pickers
    last_byte_at: float | None = None  # just before the write that held the end marker
    files: list[File] = field(default_factory=list)


@dataclass(frozen=True)
class Press:
    conversation: str | None
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Departure:
    """How the page stood when it sent a prompt."""

    place: str  # the path, query and fragment
    tools: list[str]


class Records:
    def __init__(self) -> None:
        self.prompts: list[Prompt] = []
        self.departures: list[Departure] = []
        self.uploads: list[File] = []
        self.stops: list[Press] = []
        self.voice_presses: list[Press] = []
        self.swallowed: list[Press] = []
        self.choices: list[Press] = []  # between two candidates
        self.requests: Counter[str] = Counter()  # by "METHOD /path"
        self._changed = threading.Condition()

    @property
    def texts(self) -> list[str]:
        return [prompt.text for prompt in self.prompts]

    def notify(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def wait_until(self, holds: Callable[[], object], timeout: float = PATIENCE_S) -> None:
        with self._changed:
            if not self._changed.wait_for(holds, timeout):
                seen = [(prompt.text[:60], prompt.outcome) for prompt in self.prompts[-5:]]
                raise TimeoutError(f"The mock's last prompts: {seen}; stops: {len(self.stops)}.")

    def wait_for_prompts(self, count: int = 1, timeout: float = PATIENCE_S) -> list[Prompt]:
        self.wait_until(lambda: len(self.prompts) >= count, timeout)
        return list(self.prompts)

    def wait_for_answers(self, count: int = 1, timeout: float = PATIENCE_S) -> list[Prompt]:
        """Wait until the site is done with so many prompts, in whatever way."""
        self.wait_until(
            lambda: sum(prompt.outcome != "generating" for prompt in self.prompts) >= count, timeout
        )
        return list(self.prompts)

    def wait_for_departures(self, count: int = 1) -> list[Departure]:
        self.wait_until(lambda: len(self.departures) >= count)
        return list(self.departures)

    def wait_for_stops(self, count: int = 1, timeout: float = PATIENCE_S) -> list[Press]:
        self.wait_until(lambda: len(self.stops) >= count, timeout)
        return list(self.stops)
