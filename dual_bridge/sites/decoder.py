"""The seam between a tab's traffic and its turns: traffic in, updates out."""

from dataclasses import dataclass
from typing import Literal, Protocol

from dual_bridge.core.turn import Answer, Exchange, Outcome

StreamId = str  # one HTTP request, or one WebSocket
TurnKey = str  # chosen by the decoder; unique within its tab


@dataclass(frozen=True, slots=True)
class RequestHead:
    """A request to one of the site's own origins. Its headers never reach a decoder."""

    method: str
    path: str
    query: str = ""


@dataclass(frozen=True, slots=True)
class Opened:
    request: RequestHead
    body: bytes = b""


@dataclass(frozen=True, slots=True)
class Responded:
    """`challenged` is set where the reply's headers mark it as a bot check."""

    status: int
    content_type: str = ""
    challenged: bool = False


@dataclass(frozen=True, slots=True)
class Data:
    """Decompressed body bytes, cut anywhere."""

    chunk: bytes


@dataclass(frozen=True, slots=True)
class FrameIn:
    """A WebSocket text frame. Its socket may never have been announced: go by shape."""

    payload: str


@dataclass(frozen=True, slots=True)
class FrameOut:
    payload: str


@dataclass(frozen=True, slots=True)
class Closed:
    """Says nothing about success: pages abort replies that they have read whole."""


Traffic = Opened | Responded | Data | FrameIn | FrameOut | Closed


@dataclass(frozen=True, slots=True)
class Began:
    """The page asked for an answer. "joined" is one first seen in mid-flight, with no prompt."""

    key: TurnKey
    prompt: str = ""
    action: Literal["send", "edit", "regenerate", "continue", "joined"] = "send"
    guest: bool = False
    # A name, or "", for each file that the request carries; None where that cannot be read.
    files: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Alive:
    """A sign of life. The text is not attached, which keeps decoding linear: see `preview`."""

    key: TurnKey


@dataclass(frozen=True, slots=True)
class Broken:
    """Its stream closed with no end marker and no hand-off. `Alive` follows if it resumes."""

    key: TurnKey
    unheard: bool = False  # its answer is due on a stream that opened before we listened


@dataclass(frozen=True, slots=True)
class Ended:
    """The end of a turn. Only `Amended` can follow it."""

    key: TurnKey
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Amended:
    """The site changed a turn after its end, and this outcome replaces the earlier one.

    It withdrew or rewrote the answer, wrote on past its marker, or delivered a research report.
    """

    key: TurnKey
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class HistorySeen:
    """The page loaded a conversation, whose id is a part of its URL."""

    conversation: str
    exchanges: tuple[Exchange, ...]


Update = Began | Alive | Broken | Ended | Amended | HistorySeen


class Decoder(Protocol):
    """One per tab: it outlives a turn, and a turn may span several streams.

    No traffic makes it raise; what it cannot read ends the turn with STREAM_PARSE_ERROR.
    """

    def wants(self, request: RequestHead) -> bool: ...

    def feed(self, stream: StreamId, item: Traffic) -> list[Update]: ...

    def preview(self, key: TurnKey) -> Answer:
        """The answer so far of a turn that has not ended."""

    def abandon(self, key: TurnKey) -> Outcome:
        """End a turn of which nothing more will come: `incomplete`, or `uncertain` if no reply."""
