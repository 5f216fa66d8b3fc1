"""A scripted OpenAI-compatible endpoint that takes the mock sites' steps, and a few of its own."""

import contextlib
import json
import threading
import time
from collections import deque
from dataclasses import dataclass

import h11
import trio

from dual_bridge.mocks.records import Press, Prompt, Records
from dual_bridge.mocks.script import (
    Cut,
    Fail,
    Gate,
    Http,
    KeepAlive,
    Pause,
    Raw,
    Text,
    Think,
    as_reply,
)


@dataclass(frozen=True)
class Finish:
    """Ends the reply with this reason; with None, with `[DONE]` alone."""

    reason: str | None


@dataclass(frozen=True)
class Seen:
    method: str
    path: str
    headers: dict
    body: dict | None


def error(status, code=None, message="No.", *, kind=None, headers=None):
    body = {"error": {"message": message, "type": kind, "param": None, "code": code}}
    return Http(status, json.dumps(body), headers={"retry-after-ms": "1", **(headers or {})})


def event(data):
    return Raw(f"data: {json.dumps(data)}\n\n")


def delta(finish=None, **fields):
    choice = {"index": 0, "delta": fields, "finish_reason": finish}
    return event({"model": "mock-model-0125", "choices": [choice]})


_FAILURES = {
    "cap": error(429, "credit_balance_exhausted", kind="insufficient_quota"),
    "login": error(401, "invalid_api_key"),
    "too-long": error(400, "context_length_exceeded"),
    "blocked": error(400, "data_inspection_failed"),
    "error": error(500, kind="server_error"),
}


class MockEndpoint:
    def __init__(self):
        self.requests = []
        self.records = Records()
        self.models = Http(200, json.dumps({"object": "list", "data": [{"id": "mock-model"}]}))
        self._script = deque()

    def script(self, *replies):
        self._script.extend(map(as_reply, replies))

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=trio.run, args=[self._run, started])
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *_):
        self._token.run_sync_soon(self._scope.cancel)
        self._thread.join()

    async def _run(self, started):
        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        self.origin = f"http://127.0.0.1:{listeners[0].socket.getsockname()[1]}"
        self.url = f"{self.origin}/v1"
        self._token = trio.lowlevel.current_trio_token()
        with trio.CancelScope() as self._scope:
            started.set()
            await trio.serve_listeners(self._serve, listeners)

    async def _serve(self, stream):
        with contextlib.suppress(trio.BrokenResourceError, h11.RemoteProtocolError):
            seen = await _read_request(stream)
            if seen is None:
                return
            self.requests.append(seen)
            if seen.method == "POST":
                await self._complete(stream, seen.body)
            else:
                await _send_whole(stream, self.models)

    async def _complete(self, stream, body):
        prompt = Prompt(body["messages"][-1]["content"], "", time.time())
        self.records.prompts.append(prompt)
        self.records.notify()
        unscripted = as_reply(f"api answer {len(self.records.prompts)}")
        reply = self._script.popleft() if self._script else unscripted

        async def until_hung_up():
            with contextlib.suppress(trio.BrokenResourceError):
                await stream.receive_some()
            if prompt.outcome == "generating":
                prompt.outcome = "stopped"
                self.records.stops.append(Press(None))
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(until_hung_up)
            with contextlib.suppress(trio.BrokenResourceError):
                await _play(stream, reply, prompt, body)
                nursery.cancel_scope.cancel()
        self.records.notify()


async def _read_request(stream):
    connection, request, body = h11.Connection(h11.SERVER), None, b""
    while not isinstance(item := connection.next_event(), h11.EndOfMessage):
        if item is h11.NEED_DATA:
            connection.receive_data(await stream.receive_some())
        elif isinstance(item, h11.Request):
            request = item
        elif isinstance(item, h11.Data):
            body += item.data
        else:
            return None
    headers = {name.decode(): value.decode() for name, value in request.headers}
    content = json.loads(body) if body else None
    return Seen(request.method.decode(), request.target.decode(), headers, content)


def _head(status, headers):
    lines = [f"HTTP/1.1 {status} Mock", "connection: close"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


async def _send_whole(stream, http):
    body = http.body.encode() if isinstance(http.body, str) else http.body
    headers = {"content-type": http.content_type, "content-length": len(body), **http.headers}
    await stream.send_all(_head(http.status, headers) + body)


async def _play(stream, reply, prompt, request):
    async def write(raw):
        data = raw.data.encode() if isinstance(raw.data, str) else raw.data
        size = raw.chunk or len(data)
        for piece in (data[at : at + size] for at in range(0, len(data), size)):
            await stream.send_all(b"%x\r\n%s\r\n" % (len(piece), piece))

    first = reply.first
    if isinstance(first, Fail) and not first.in_stream:
        first = _FAILURES[first.kind]
    if isinstance(first, Http | Cut):
        prompt.outcome = "error"
        return await _send_whole(stream, first) if isinstance(first, Http) else None

    kind = {"content-type": "text/event-stream", "transfer-encoding": "chunked"}
    await stream.send_all(_head(200, kind))
    await write(delta(role="assistant", content=""))
    ending = Finish("stop")
    for step in reply.steps:
        match step:
            case Text(text) | Think(text):
                field = "content" if isinstance(step, Text) else "reasoning_content"
                for piece in reply.pieces(text):
                    await write(delta(**{field: piece}))
            case Raw():
                await write(step)
            case KeepAlive():
                await write(Raw(": ping\n\n"))
            case Pause(seconds):
                await trio.sleep(seconds)
            case Gate():
                await step.hold()
            case Finish():
                ending = step
            case Fail(kind):
                prompt.outcome = "error"
                await write(event(json.loads(_FAILURES[kind].body)))
                return await stream.send_all(b"0\r\n\r\n")
            case Cut(clean=clean):
                prompt.outcome = "cut"
                return await stream.send_all(b"0\r\n\r\n") if clean else None
    prompt.outcome = "finished"
    if ending.reason:
        await write(delta(ending.reason))
    if request.get("stream_options", {}).get("include_usage"):
        await write(event({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}))
    await write(Raw("data: [DONE]\n\n"))
    return await stream.send_all(b"0\r\n\r\n")
