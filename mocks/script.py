"""What a mock answers: a reply is a list of steps, which each site plays in its own format."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import trio

from .images import png
from .records import PATIENCE_S


@dataclass(frozen=True)
class Text:
    """Answer text. A plain string in a reply means the same."""

    text: str


@dataclass(frozen=True)
class Think:
    """Reasoning. With `summary`, in the site's snapshot form where it has two."""

    text: str
    summary: bool = False


@dataclass(frozen=True)
class Preamble:
    """A finished remark before the answer, which is no part of it."""

    text: str


@dataclass(frozen=True)
class Search:
    """A tool call and its result, with end markers of their own."""

    query: str = "mock search"


@dataclass(frozen=True)
class Cite:
    """A citation marker, cut across frames."""

    title: str
    url: str


@dataclass(frozen=True)
class Entity:
    """A name that ChatGPT wraps in a marker, cut across frames."""

    name: str


@dataclass(frozen=True)
class Code:
    """A block of code: a component on ChatGPT, a fence elsewhere."""

    text: str
    language: str = "python"


@dataclass(frozen=True)
class FollowUp:
    """A suggested next prompt, which Gemini writes into its text. It is no part of the answer."""

    label: str


@dataclass(frozen=True)
class Research:
    """ChatGPT, as the only step: deep research starts, and the history then holds its report."""

    report: str


@dataclass(frozen=True)
class Image:
    """A generated picture. Its request waits for `gate`. With no data, it gets 404."""

    data: bytes = field(default_factory=png, repr=False)
    gate: "Gate | None" = None


@dataclass(frozen=True)
class Candidates:
    """Two interleaved answers, and the page asks for a choice. The second ends first."""

    first: str
    second: str


@dataclass(frozen=True)
class Rewrite:
    """The site replaces all the answer so far (ChatGPT, Claude's new transport, Gemini)."""

    text: str


@dataclass(frozen=True)
class KeepAlive:
    """A sign of life that says nothing."""


@dataclass(frozen=True)
class Pause:
    seconds: float


@dataclass(frozen=True)
class DropStop:
    """The page removes its Stop button, although the answer goes on."""


@dataclass(frozen=True)
class End:
    """The end marker comes here and not last, so that further steps follow it; or it never does."""

    marker: bool = True


@dataclass(frozen=True)
class HandOff:
    """ChatGPT, as a first step: the answer moves to the WebSocket, with one item repeated."""


@dataclass(frozen=True)
class Cut:
    """The connection drops; as a first step, before any byte, headers included.

    The site plays any further steps for itself, and a reloaded page shows them. The open page
    shows an error ("fail"), asks for the rest ("resume": Qwen and ChatGPT), or finds the whole
    answer in the site's history ("history").
    """

    then: Literal["fail", "resume", "history"] = "fail"
    after_s: float = 0  # the page's wait before it resumes
    replay: bool = False  # the resumed stream starts from the beginning
    clean: bool = False  # an orderly end of the body, still with no end marker


@dataclass(frozen=True)
class Fail:
    """The site's own form of an error, which ends the reply.

    As a first step it takes the stream's place where the site does that, unless `in_stream`.
    After a "check", Qwen's page is blocked until `site.set(access="user")` or a reload.
    """

    kind: Literal["cap", "check", "login", "too-long", "blocked", "error"] = "error"
    wait_s: int = 4 * 3600  # for a cap
    in_stream: bool = False


@dataclass(frozen=True)
class Http:
    """As the only step: this response in the stream's place."""

    status: int
    body: str | bytes = ""
    content_type: str = "application/json"
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Raw:
    """Bytes as they are, while the page shows `text`.

    As a first step it replays a saved body: the site adds no opening and no ending.
    """

    data: str | bytes
    text: str = ""
    chunk: int | None = None  # bytes per write


@dataclass(frozen=True)
class Frames:
    """Text frames as they are, on the pages' WebSockets, while the page shows `text`."""

    frames: tuple[str, ...]
    text: str = ""


class Gate:
    """The reply waits here until the test releases it, or the page's Stop is pressed."""

    def __init__(self) -> None:
        self._reached = threading.Event()
        self._lock = threading.Lock()
        self._released = False
        self._waiting: list[Callable[[], None]] = []

    def wait_reached(self, timeout: float = PATIENCE_S) -> None:
        if not self._reached.wait(timeout):
            raise TimeoutError("No reply reached the gate.")

    def release(self) -> None:
        with self._lock:
            self._released = True
            for wake in self._waiting:
                wake()

    async def hold(self) -> None:
        released, token = trio.Event(), trio.lowlevel.current_trio_token()

        def wake() -> None:
            token.run_sync_soon(released.set)

        with self._lock:
            self._waiting.append(wake)
            if self._released:
                released.set()
        self._reached.set()
        try:
            await released.wait()
        finally:
            with self._lock:
                self._waiting.remove(wake)


Step: TypeAlias = (
    Text | Think | Preamble | Search | Cite | Entity | Image | Candidates | Rewrite | KeepAlive
    | Pause | DropStop | End | HandOff | Cut | Fail | Http | Raw | Frames | Gate
    | Code | FollowUp | Research
)  # fmt: skip


class Reply:
    """Steps, then the site's end marker. Text goes out `chunk` characters every `pace` seconds."""

    def __init__(self, *steps: Step | str, chunk: int = 24, pace: float = 0) -> None:
        if chunk < 1:
            raise ValueError("A chunk is at least 1 character.")
        self.steps = tuple(Text(step) if isinstance(step, str) else step for step in steps)
        self.chunk = chunk
        self.pace = pace

    @property
    def first(self) -> Step | None:
        return self.steps[0] if self.steps else None

    def has(self, kind: type[Step]) -> bool:
        return any(isinstance(step, kind) for step in self.steps)

    def pieces(self, text: str) -> list[str]:
        return [text[at : at + self.chunk] for at in range(0, len(text), self.chunk)]


ReplyLike: TypeAlias = Reply | Step | str


def as_reply(reply: ReplyLike) -> Reply:
    return reply if isinstance(reply, Reply) else Reply(reply)
