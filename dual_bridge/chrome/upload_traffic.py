"""What a page's own requests say of one upload. Their replies can hold tokens: none is logged."""

import re
from base64 import b64decode
from dataclasses import dataclass
from functools import partial

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Json, Session
from dual_bridge.sites.profile import Profile
from dual_bridge.wire.values import parse_or_none

_REPLY_BYTES = 64 * 1024
_REASON_KEYS = "error_msg|error_message|errorMessage|biz_msg|message|details?|error"
_REASON = re.compile(rf'"(?:{_REASON_KEYS})"\s*:\s*("(?:[^"\\]|\\.)+")')


@dataclass
class _Request:
    line: str  # "METHOD URL"
    status: int = 0
    reply: bytes = b""


class UploadTraffic:
    def __init__(self, session: Session, profile: Profile) -> None:
        self._session = session
        self._profile = profile
        self._open: dict[str, _Request] = {}
        self.active_at = 0.0
        self.done = False
        self.failure: str | None = None  # the site's reason

    @property
    def busy(self) -> bool:
        return bool(self._open)

    def observe(self, event: str, params: Json) -> None:
        key = params.get("requestId", "")
        if event == "Network.requestWillBeSent":
            line = f"{params['request']['method']} {params['request']['url']}"
            if re.search(self._profile.upload_request, line):
                request = self._open[key] = _Request(line)
                self._session.post(protocol.stream_resource_content(key), partial(_take, request))
        elif key not in self._open:
            return
        elif event == "Network.responseReceived":
            self._open[key].status = int(params["response"]["status"])
        elif event == "Network.dataReceived":
            _take(self._open[key], b64decode(params.get("data", "")))
        elif event in ("Network.loadingFinished", "Network.loadingFailed"):
            # A page may abort a reply that it has read. A quick one is over before it streams.
            error = None if params.get("canceled") else params.get("errorText")
            body = protocol.response_body(key)
            self._session.post(body, partial(self._ended, key, error))

    def _ended(self, key: str, error: str | None, body: tuple[str, bool] | CdpError) -> None:
        if not (request := self._open.pop(key, None)):
            return
        profile, self.active_at = self._profile, trio.current_time()
        reply = request.reply.decode(errors="replace")
        if not reply and not isinstance(body, CdpError):
            reply = b64decode(body[0]).decode(errors="replace") if body[1] else body[0]
        text = f"{request.line}\n{reply[-_REPLY_BYTES:]}"
        marked = profile.upload_failed and re.search(profile.upload_failed, text)
        if marked or request.status >= 400 or (error and not request.status):
            reasons = _REASON.findall(text)
            status = f"HTTP {request.status}" if request.status else error
            self.failure = parse_or_none(reasons[-1]) if reasons else None
            self.failure = self.failure or (marked[0] if marked else status)
        elif request.status and profile.upload_done and re.search(profile.upload_done, text):
            self.done = True


def _take(request: _Request, chunk: bytes | CdpError) -> None:
    if isinstance(chunk, bytes):
        request.reply = (request.reply + chunk)[-_REPLY_BYTES:]
