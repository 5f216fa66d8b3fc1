"""The one module that knows the `openai` SDK. Its import takes a second: see `link.connect`."""

import json
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import httpx2
import openai
import trio

from dual_bridge.chats.api.faults import Broken, NeverSent, Refused
from dual_bridge.config.endpoints import Endpoint
from dual_bridge.config.settings import Timeouts
from dual_bridge.core.errors import api as errors
from dual_bridge.core.limits import MAX_FRAME_BYTES
from dual_bridge.core.phrase import BridgeError

# The SDK adds headers from OPENAI_* variables, which are no business of another endpoint.
_OWN_HEADERS = {"host", "accept", "content-type", "content-length", "user-agent"}
_ACCOUNT_HEADERS = {"openai-organization", "openai-project"}
_CLOSE_S = 1


@cache
def _trust() -> ssl.SSLContext:
    """Loading the certificates would cost every turn tens of milliseconds."""
    return httpx2.create_ssl_context()


class _TooLarge(Exception):
    pass


class _Bounded(httpx2.AsyncByteStream):
    """Caps what the SDK buffers: one event of a stream, or the whole of any other body."""

    def __init__(self, stream: httpx2.AsyncByteStream, *, events: bool) -> None:
        self._stream = stream
        self._chunks = aiter(stream)
        self._events = events
        self._pending = 0

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self

    async def __anext__(self) -> bytes:
        chunk = await anext(self._chunks)
        ends_event = self._events and (b"\n\n" in chunk or b"\n\r\n" in chunk)
        self._pending = 0 if ends_event else self._pending + len(chunk)
        if self._pending > MAX_FRAME_BYTES:
            raise _TooLarge
        return chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
        # Closing the transport's generator would orphan the one inside it, which trio warns of.
        # Reading on from the closed socket ends both.
        with suppress(Exception):
            async for _ in self._chunks:
                pass


class Client:
    """Each call makes one request, on a new connection, or raises a fault of `faults`."""

    def __init__(self, endpoint: Endpoint, key: str | None, timeouts: Timeouts) -> None:
        self._endpoint = endpoint
        self._key = key
        self._timeouts = timeouts
        # On a reused connection, a server's idle close could not be told from a lost request.
        limits = httpx2.Limits(max_keepalive_connections=0)
        try:
            # A transport of our own turns the proxy variables off.
            direct = httpx2.AsyncHTTPTransport(verify=_trust(), limits=limits)
            http = httpx2.AsyncClient(
                transport=direct if endpoint.loopback else None,
                verify=_trust(),
                limits=limits,
                follow_redirects=False,
                event_hooks={"request": [self._set_headers], "response": [self._bound]},
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL):
            raise BridgeError(errors.BAD_PROXY(origin=endpoint.origin)) from None
        try:
            self._sdk = openai.AsyncOpenAI(
                api_key="unused",  # the real one is added last, out of reach of the SDK's logs
                base_url=endpoint.base_url,
                max_retries=0,
                timeout=httpx2.Timeout(timeouts.generation_s, connect=timeouts.connect_s),
                http_client=http,
            )
        except (ValueError, httpx2.InvalidURL):
            raise BridgeError(errors.NOT_AN_API(url=endpoint.base_url)) from None

    async def complete(
        self,
        body: Mapping[str, object],
        accepted: Callable[[], None],
        feed: Callable[[object], None],
    ) -> None:
        """Call `accepted` once the endpoint has taken the request, then `feed` with each chunk."""
        with self._faults():
            stream = await self._sdk.post(
                "/chat/completions",
                body=body,
                cast_to=object,
                stream=True,
                stream_cls=openai.AsyncStream[Any],
            )
            try:
                kind = stream.response.headers.get("content-type", "")
                if "html" in kind:
                    raise BridgeError(errors.NOT_AN_API(url=self._endpoint.base_url))
                accepted()
                if kind.startswith("application/json"):  # a server that does not stream
                    feed(json.loads(await stream.response.aread()))
                else:
                    await _read(stream, feed)
            finally:
                with trio.move_on_after(_CLOSE_S, shield=True):
                    await stream.close()

    async def models(self) -> object:
        with self._faults():
            return await self._sdk.get("/models", cast_to=object)

    async def aclose(self) -> None:
        with trio.move_on_after(_CLOSE_S, shield=True):
            await self._sdk.close()

    async def _set_headers(self, request: httpx2.Request) -> None:
        at_openai = request.url.host == "api.openai.com"
        allowed = _OWN_HEADERS | _ACCOUNT_HEADERS if at_openai else _OWN_HEADERS
        for name in set(request.headers) - allowed:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    async def _bound(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        kind = response.headers.get("content-type", "")
        events = response.is_success and response.request.method == "POST" and "json" not in kind
        response.stream = _Bounded(response.stream, events=events)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        """The SDK's errors hold the request, and so the key: none is chained or passed on."""
        title, origin = self._endpoint.title, self._endpoint.origin
        try:
            yield
        except openai.APIStatusError as error:
            raise Refused(error.status_code, error.body, dict(error.response.headers)) from None
        except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                wording = errors.BAD_CERTIFICATE if _is_tls(cause) else errors.UNREACHABLE
                raise NeverSent(wording(origin=origin)) from None
            if isinstance(cause, httpx2.TimeoutException):
                seconds = f"{self._timeouts.generation_s:g}"
                raise Broken(errors.SILENT(title=title, seconds=seconds)) from None
            raise Broken(None) from None
        except openai.APIError as error:
            raise Refused(None, error.body, {}) from None
        except _TooLarge:
            raise Broken(errors.TOO_LARGE(title=title, name=self._endpoint.name)) from None
        except (ValueError, RecursionError):
            raise Broken(errors.UNREADABLE(title=title)) from None


async def _read(stream: openai.AsyncStream[Any], feed: Callable[[object], None]) -> None:
    # Not `async for`: that makes one more generator, which nothing could close on an error.
    while True:
        try:
            chunk = await anext(stream)
        except StopAsyncIteration:
            return
        feed(chunk)


def _is_tls(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None
