"""The reply to a completion: nothing but signs of life until the outcome, and then all of it."""

import itertools
import json
import time

import trio
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError
from dual_bridge.engine.provider.job import Job, Served
from dual_bridge.engine.provider.provider import Provider
from dual_bridge.server.failure import failure_of
from dual_bridge.server.request import Completion

# A comment keeps most clients waiting. DeepSeek Harness counts only deltas that are not empty.
_COMMENT = b": keep-alive\n\n"
_BLANK_REASONING_EVERY = 10
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
]


def _frame(data: object) -> bytes:
    # ASCII only: some clients split lines at U+2028.
    return f"data: {json.dumps(data)}\n\n".encode()


class Reply:
    """An ASGI application of its own, because a plain reply must also notice its caller leave."""

    def __init__(
        self, provider: Provider, completion: Completion, *, retry: bool, keep_alive_s: float
    ) -> None:
        self._provider = provider
        self._completion = completion
        self._retry = retry
        self._keep_alive_s = keep_alive_s
        self._head = {
            "id": f"chatcmpl-{new_id()}",
            "created": int(time.time()),
            "model": completion.model,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(until_gone)
            try:
                transcript = self._completion.transcript
                async with self._provider.ask(transcript, retry=self._retry) as job:
                    if self._completion.stream:
                        await self._stream(job, send)
                    else:
                        await self._plain(job, scope, receive, send)
            except BridgeError as error:
                await failure_of(error.problem).response()(scope, receive, send)
            nursery.cancel_scope.cancel()

    async def _plain(self, job: Job, scope: Scope, receive: Receive, send: Send) -> None:
        result = await job.wait()
        if not isinstance(result, Served):
            raise BridgeError(result)
        message = {"role": "assistant", "content": result.text}
        body = {
            **self._head,
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {},  # the site gives no counts, and `llm` crashes if the field is missing
            **_remarks(result),
        }
        job.delivered = True
        await JSONResponse(body)(scope, receive, send)

    async def _stream(self, job: Job, send: Send) -> None:
        async def write(data: bytes, *, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": more})

        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        for beat in itertools.count(1):
            if job.result is not None:
                break
            await write(_COMMENT)
            if beat % _BLANK_REASONING_EVERY == 0:
                await write(_frame(self._chunk({"reasoning_content": " "})))
            with trio.move_on_after(self._keep_alive_s):
                await job.wait()

        result = await job.wait()
        if isinstance(result, Served):
            text = self._chunk({"role": "assistant", "content": result.text})
            ending = _frame(text) + _frame({**self._chunk({}, "stop"), **_remarks(result)})
            job.delivered = True
        else:
            ending = _frame(failure_of(result).body)
        await write(ending + b"data: [DONE]\n\n", more=False)

    def _chunk(self, delta: dict[str, str], finish_reason: str | None = None) -> dict[str, object]:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}


def _remarks(served: Served) -> dict[str, object]:
    """Such as that a lesser model answered. They never go into the text."""
    notes = [note.in_english for note in served.notes]
    return {"dual_bridge": {"model": served.model, "notes": notes}}
