"""The stream tap: a tab's requests and socket frames, in order and without touching them."""

import contextlib
import functools
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Json, Session
from dual_bridge.sites.decoder import (
    Closed,
    Data,
    FrameIn,
    FrameOut,
    Opened,
    RequestHead,
    Responded,
    StreamId,
    Traffic,
)
from dual_bridge.sites.profile import Profile

# "missed": a good reply's bytes got past us. "severed": the network broke it, not the page.
# "lost": a frame is missing from the middle of a stream, or with None, of an unknown one.
Fault = Literal["missed", "lost", "severed", "unsupported"]

_RECORDS_KEPT = 200  # Chrome notes every request of a tab that we listen to, without limit
_METHOD_NOT_FOUND = "-32601"
_TEXT_FRAME = 1


@dataclass
class _Request:
    head: RequestHead
    opened: bool = False
    streaming: bool = False
    switching_on: int = 0
    unseen_bytes: int = 0
    missed: bool = False
    lost: bool = False
    status: int = 0
    finished: bool = False
    held: list[Traffic] = field(default_factory=list)  # waits for the request's body


class Tap:
    def __init__(
        self,
        session: Session,
        profile: Profile,
        wants: Callable[[RequestHead], bool],
        on_traffic: Callable[[StreamId, Traffic], None],
        on_fault: Callable[[StreamId | None, Fault], None],
    ) -> None:
        self._session = session
        self._profile = profile
        self._wants = wants
        self._on_traffic = on_traffic
        self._on_fault = on_fault
        self._requests: dict[StreamId, _Request] = {}
        self._paused: set[str] = set()
        self._records = 0
        session.on("Network.requestWillBeSent", self._began)
        session.on("Network.responseReceived", self._responded)
        session.on("Network.dataReceived", self._data)
        session.on("Network.loadingFinished", self._finished)
        session.on("Network.loadingFailed", self._finished)
        session.on("Network.webSocketFrameReceived", functools.partial(self._frame, FrameIn))
        session.on("Network.webSocketFrameSent", functools.partial(self._frame, FrameOut))
        session.on(
            "Network.webSocketClosed", lambda event: on_traffic(event["requestId"], Closed())
        )
        session.on("Fetch.requestPaused", self._was_paused)
        session.on_dropped = self._lost
        session.post(protocol.enable_network())

    def is_open(self, stream: StreamId | None) -> bool:
        return stream in self._requests

    @property
    def busy(self) -> bool:
        return bool(self._requests)

    def close_all(self) -> None:
        """A document that goes away does not always report the end of its requests."""
        for stream in list(self._requests):
            self._close(stream)

    @contextlib.contextmanager
    def holding(self) -> Iterator[None]:
        """Pause the turn's request until its bytes are switched on, so that none can be missed.

        Only around our own send: were we suspended meanwhile, the person's would hang too.
        """
        self._drop_records()
        patterns = [
            origin + path
            for origin in self._profile.origins
            for path in self._profile.turn_requests
        ]
        if not patterns:
            yield
            return
        self._session.post(protocol.pause_requests(patterns))
        try:
            yield
        finally:
            for paused in list(self._paused):
                self._let_go(paused)
            self._session.post(protocol.stop_pausing())

    def _drop_records(self) -> None:
        """Only listening anew frees them, and that would lose the bytes of an open stream."""
        if self._records >= _RECORDS_KEPT and not self.busy:
            self._records = 0
            self._session.post(protocol.disable_network())
            self._session.post(protocol.enable_network())

    def _was_paused(self, event: Json) -> None:
        paused, stream = event["requestId"], event.get("networkId")
        self._paused.add(paused)
        request = self._requests.get(stream) if stream else None
        if not stream or (request and request.streaming):
            self._let_go(paused)
        else:
            self._switch_on(stream, lambda: self._let_go(paused))

    def _let_go(self, paused: str) -> None:
        if paused in self._paused:
            self._paused.remove(paused)
            self._session.post(protocol.continue_request(paused))

    def _began(self, event: Json) -> None:
        stream, sent = event["requestId"], event["request"]
        self._records += 1
        if stream in self._requests or not self._profile.carries_turns(sent["url"]):
            return
        url = urlsplit(sent["url"])
        head = RequestHead(sent["method"], url.path, url.query)
        if not self._wants(head):
            return
        self._requests[stream] = _Request(head)
        self._switch_on(stream)
        body = _inline_body(sent)
        if body is None:
            self._session.post(protocol.request_body(stream), functools.partial(self._open, stream))
        else:
            self._open(stream, body)

    def _open(self, stream: StreamId, body: bytes | CdpError) -> None:
        if (request := self._requests.get(stream)) and not request.opened:
            request.opened = True
            opened = Opened(request.head, body if isinstance(body, bytes) else b"")
            self._on_traffic(stream, opened)
            if request.lost:
                self._on_fault(stream, "lost")
            for item in request.held:
                self._on_traffic(stream, item)
            request.held.clear()
            self._settle(stream)

    def _switch_on(self, stream: StreamId, then: Callable[[], None] = lambda: None) -> None:
        asked = self._requests.get(stream)
        if asked:
            asked.switching_on += 1

        def switched(buffered: bytes | CdpError) -> None:
            then()
            if asked:
                asked.switching_on -= 1
            if not (request := self._requests.get(stream)):
                return
            if isinstance(buffered, CdpError):
                if _METHOD_NOT_FOUND in str(buffered):
                    self._on_fault(stream, "unsupported")
            elif not request.streaming and not request.missed:
                request.missed = len(buffered) < request.unseen_bytes
                request.streaming = not request.missed
                if request.streaming and buffered:
                    self._pass(stream, Data(buffered))
            self._settle(stream)

        self._session.post(protocol.stream_resource_content(stream), switched)

    def _responded(self, event: Json) -> None:
        if request := self._requests.get(event["requestId"]):
            reply = event["response"]
            headers = {name.lower(): value for name, value in reply.get("headers", {}).items()}
            request.status = int(reply["status"])
            content_type = headers.get("content-type") or reply.get("mimeType", "")
            challenged = headers.get("cf-mitigated") == "challenge"
            self._pass(event["requestId"], Responded(request.status, content_type, challenged))

    def _data(self, event: Json) -> None:
        if request := self._requests.get(event["requestId"]):
            if not request.streaming:
                request.unseen_bytes += event["dataLength"]
            elif data := event.get("data"):
                self._pass(event["requestId"], Data(b64decode(data)))
            elif event["dataLength"]:
                self._lost()

    def _lost(self) -> None:
        for request in self._requests.values():
            request.lost = True  # for one whose turn is yet to begin
        self._on_fault(None, "lost")

    def _finished(self, event: Json) -> None:
        if request := self._requests.get(event["requestId"]):
            request.finished = True
            if "errorText" in event and not event.get("canceled"):
                self._on_fault(event["requestId"], "severed")
            self._settle(event["requestId"])

    def _settle(self, stream: StreamId) -> None:
        request = self._requests.get(stream)
        if not request or not request.finished or not request.opened or request.switching_on:
            return
        if request.streaming or not request.unseen_bytes:
            self._close(stream)
            return

        def recovered(reply: tuple[str, bool] | CdpError) -> None:
            body = None if isinstance(reply, CdpError) else whole_body(*reply, request.unseen_bytes)
            if body is not None:
                self._pass(stream, Data(body))
            elif request.status == 200:
                self._on_fault(stream, "missed")
            self._close(stream)

        request.switching_on += 1
        self._session.post(protocol.response_body(stream), recovered)

    def _close(self, stream: StreamId) -> None:
        if request := self._requests.get(stream):
            request.finished = False
            self._open(stream, b"")
            del self._requests[stream]
            self._on_traffic(stream, Closed())

    def _pass(self, stream: StreamId, item: Traffic) -> None:
        if request := self._requests.get(stream):
            if request.opened:
                self._on_traffic(stream, item)
            else:
                request.held.append(item)

    def _frame(self, kind: type[FrameIn | FrameOut], event: Json) -> None:
        if event["response"]["opcode"] == _TEXT_FRAME:
            self._on_traffic(event["requestId"], kind(event["response"]["payloadData"]))


def _inline_body(sent: Json) -> bytes | None:
    """None where the body exists but must be asked for, as with a Blob."""
    entries = sent.get("postDataEntries")
    if entries and all("bytes" in entry for entry in entries):
        return b"".join(b64decode(entry["bytes"]) for entry in entries)
    if "postData" in sent:
        return str(sent["postData"]).encode("utf-8", "replace")
    return None if sent.get("hasPostData") else b""


def whole_body(text: str, is_base64: bool, size: int) -> bytes | None:
    """The bytes of a body that Chrome decoded for us, if they can be proved by their number."""
    if is_base64:
        body = b64decode(text)
    elif len(text) == size:  # a reply that names no charset is read as Windows-1252
        body = b"".join(c.encode("latin-1" if c <= "\xff" else "cp1252", "ignore") for c in text)
    else:
        body = text.encode("utf-8", "ignore")
    return body if len(body) == size else None
