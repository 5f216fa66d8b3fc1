"""What a codec does: it reads one request, and writes the reply to it."""

import json
import time
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from starlette.responses import JSONResponse

from dual_bridge.core.model import new_id
from dual_bridge.provider.verdict import Served
from dual_bridge.server.failure import Failure
from dual_bridge.server.request import Request

Json = dict[str, Any]


def frame(data: Json, event: str | None = None) -> bytes:
    # ASCII only: some clients split lines at U+2028.
    head = f"event: {event}\n" if event else ""
    return f"{head}data: {json.dumps(data)}\n\n".encode()


class Dialect(ABC):
    """`read` comes first. A stream is `opening`, `keep_alive`s, then `ending` or `failing`."""

    ID_PREFIX: ClassVar[str]

    def __init__(self, request: Request) -> None:
        self.request = request
        self.id = self.ID_PREFIX + new_id()
        self.created = int(time.time())

    @abstractmethod
    def read(self) -> None:
        """Fill in the request from its fields. Failure if it cannot be honoured."""

    @abstractmethod
    def body(self, served: Served) -> Json: ...

    def opening(self) -> bytes:
        return b""

    @abstractmethod
    def keep_alive(self, beat: int) -> bytes: ...

    @abstractmethod
    def ending(self, served: Served) -> bytes: ...

    @abstractmethod
    def failing(self, failure: Failure) -> bytes: ...

    @classmethod
    def error(cls, failure: Failure) -> tuple[int, Json]:
        return failure.status, failure.body

    @classmethod
    def error_response(cls, failure: Failure) -> JSONResponse:
        status, body = cls.error(failure)
        headers = {"x-should-retry": "true" if status == 429 else "false", **failure.headers}
        return JSONResponse(body, status, headers)

    def remarks(self, served: Served) -> Json:
        """Such as that a lesser model answered. They never go into the text."""
        notes = [note.in_english for note in (*served.notes, *self.request.notes)]
        return {"dual_bridge": {"model": served.model, "notes": notes}}
