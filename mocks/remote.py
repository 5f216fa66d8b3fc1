"""A mock in another process, by its URL: the client of control.py."""

import base64
import json
import uuid
from contextlib import closing
from dataclasses import asdict
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from .control import BINARY_FIELDS, PRESSES
from .records import PATIENCE_S, File, Press, Prompt, Records
from .script import Gate, ReplyLike, Step, as_reply
from .wire import Json


class RemoteSite:
    def __init__(self, url: str) -> None:
        self.url = url
        self._gates: dict[Gate, str] = {}

    def records(self, since: int = 0) -> Records:
        """A snapshot, with the prompts from index `since` on."""
        found, records = self._request("GET", f"records?since={since}"), Records()
        records.prompts = [
            Prompt(**{**prompt, "files": [File(**file) for file in prompt["files"]]})
            for prompt in found["prompts"]
        ]
        for name in PRESSES:
            setattr(records, name, [Press(**press) for press in found[name]])
        return records

    def set(self, **changes: object) -> None:
        self._request("POST", "options", changes)

    def script(self, *replies: ReplyLike) -> None:
        written = [
            {"steps": list(map(self._written, one.steps)), "chunk": one.chunk, "pace": one.pace}
            for one in map(as_reply, replies)
        ]
        self._request("POST", "script", written)

    def wait_reached(self, gate: Gate) -> None:
        self._request("GET", f"gates/{self._gates[gate]}")

    def release(self, gate: Gate) -> None:
        self._request("POST", f"gates/{self._gates[gate]}")

    def _written(self, step: Step) -> Json:
        if isinstance(step, Gate):
            return {"step": "Gate", "name": self._gates.setdefault(step, uuid.uuid4().hex)}
        fields = asdict(step)
        for name in fields.keys() & BINARY_FIELDS:
            data = fields[name].encode() if isinstance(fields[name], str) else fields[name]
            fields[name] = base64.b64encode(data).decode()
        return {"step": type(step).__name__, **fields}

    def _request(self, method: str, path: str, body: object = None) -> Any:
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=2 * PATIENCE_S)) as http:
            http.request(method, f"/__mock/{path}", None if body is None else json.dumps(body))
            response = http.getresponse()
            answer = json.load(response)
        if response.status != 200:
            raise ValueError(answer["error"])
        return answer
