"""The files that a mock site has been given, and how its uploads go."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from urllib.parse import unquote

import trio
from starlette.requests import Request

from .records import File
from .wire import new_id

if TYPE_CHECKING:
    from .site import MockSite

REASON = "The file is damaged"
Status = Literal["pending", "done", "failed"]


@dataclass
class _Upload:
    file: File
    at: float


class Uploads:
    def __init__(self, site: "MockSite") -> None:
        self._site = site
        self._uploads: dict[str, _Upload] = {}
        # Given a file and when it came. A test may replace it, to treat each file differently.
        self.status_of: Callable[[File, float], Status] = self._status_by_options

    async def receive(self, request: Request, key: str | None = None) -> str:
        """Take a request's body as a file, and give its id."""
        digest = hashlib.sha256()
        async for chunk in request.stream():
            digest.update(chunk)
        key, file = key or new_id(), File(unquote(request.headers["x-name"]), digest.hexdigest())
        self._uploads[key] = _Upload(file, time.time())
        self._site.records.uploads.append(file)
        self._site.records.notify()
        return key

    def status(self, key: str) -> Status:
        return self.status_of(self._uploads[key].file, self._uploads[key].at)

    def _status_by_options(self, _file: File, at: float) -> Status:
        options = self._site.options
        if options.upload == "stalls" or time.time() < at + options.upload_s:
            return "pending"
        return "failed" if options.upload == "fails" else "done"

    async def processed(self, key: str) -> bool:
        while self.status(key) == "pending":  # noqa: ASYNC110
            await trio.sleep(0.02)
        return self.status(key) == "done"

    def files(self, keys: Sequence[str]) -> list[File]:
        return [self._uploads[key].file for key in keys]
