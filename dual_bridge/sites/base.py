"""What every site's decoder has in common: routing a tab's traffic to the reader of each stream."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, Literal

from dual_bridge.core.turn import Answer, Outcome
from dual_bridge.sites.decoder import (
    Began,
    Closed,
    Data,
    FrameIn,
    FrameOut,
    Opened,
    RequestHead,
    Responded,
    StreamId,
    Traffic,
    TurnKey,
    Update,
)
from dual_bridge.sites.ledger import Ledger, R
from dual_bridge.sites.replies import Reply, SavedReply, TurnReply

Route = tuple[str, Callable[[Opened], Reply | None]]  # a pattern for "METHOD /whole/path"
Action = Literal["send", "edit", "regenerate", "continue"]
_MAX_REPLIES = 64


class SiteDecoder(ABC, Generic[R]):
    # The path of an HTTP stream that carries every turn, and that the page opens as it loads.
    load_time_stream: ClassVar[str | None] = None

    def __init__(self) -> None:
        self.ledger: Ledger[R] = Ledger()
        self.replies: dict[StreamId, Reply] = {}
        self.reads_saved = False  # no request will come, so a reply alone makes a turn

    @abstractmethod
    def routes(self) -> Sequence[Route]: ...

    @abstractmethod
    def new_turn(self) -> R:
        """A turn whose request is not known."""

    def socket(self, stream: StreamId, item: FrameIn | FrameOut | Closed) -> None:
        """Traffic of any WebSocket of the tab."""

    def is_frame(self, value: Any) -> bool:
        """Whether a saved line is one of the site's WebSocket frames."""
        return False

    def open_saved(self, stream: StreamId, body: bytes) -> None:
        """Expect this body on `stream`, with no request before it."""
        self.replies[stream] = SavedReply(self.ledger, self.new_turn)

    def wants(self, request: RequestHead) -> bool:
        return self._route(request) is not None

    def feed(self, stream: StreamId, item: Traffic) -> list[Update]:
        self.take(stream, item)
        return self.ledger.take_updates()

    def preview(self, key: TurnKey) -> Answer:
        turn = self.ledger.open.get(key)
        return turn.preview() if turn else Answer()

    def abandon(self, key: TurnKey) -> Outcome:
        return self.ledger.abandon(key)

    def take(self, stream: StreamId, item: Traffic) -> None:
        if type(item) is FrameIn:  # by far the most frequent
            self.socket(stream, item)
            return
        reply = self.replies.get(stream)
        match item:
            case Data() if reply:
                reply.feed(item.chunk)
            case Responded() if reply:
                reply.respond(item)
            case Closed() if reply:
                del self.replies[stream]
                reply.close()
            case Opened() if not reply:  # a redirect repeats its request's id
                self._open(stream, item)
            case FrameOut() | Closed():
                self.socket(stream, item)

    def begin(self, turn: R, began: Began) -> Reply:
        return TurnReply(self.ledger, self.ledger.begin(turn, began))

    def is_streaming(self, turn: R) -> bool:
        return any(isinstance(r, TurnReply) and r.turn is turn for r in self.replies.values())

    def drop_replies(self, turn: R) -> None:
        """A resumed turn listens to its new stream alone."""
        for stream, reply in list(self.replies.items()):
            if isinstance(reply, TurnReply) and reply.turn is turn:
                del self.replies[stream]

    def _route(self, request: RequestHead) -> Callable[[Opened], Reply | None] | None:
        line = f"{request.method.upper()} {request.path}"
        return next((use for pattern, use in self.routes() if re.fullmatch(pattern, line)), None)

    def _open(self, stream: StreamId, opened: Opened) -> None:
        use = self._route(opened.request)
        if use and (reply := use(opened)):
            if len(self.replies) >= _MAX_REPLIES:  # a tab that crashes closes nothing
                del self.replies[next(iter(self.replies))]
            self.replies[stream] = reply
