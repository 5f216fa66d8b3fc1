"""An agent that works through `serve`: it sends files, gets tool calls, and returns results."""

import base64
import contextlib
import http.client
import json
import select
import time
from urllib.parse import urlsplit

from tests.server.serving import TOKEN, start_serve

from .beside import Beside, wait_for
from .bridge import PATIENCE_S
from .errands import TOOL, Said

_NOTICE_S = 8  # for `serve` to notice that its caller is gone, on a busy machine
_WORD = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
_TOOLS = [{"type": "function", "function": {"name": TOOL, "parameters": _WORD}}]
_REPLIES = {
    "damaged calls": ("unknown tool", "repairable call"),
    "runaway answer": ("runaway",),
    "cut between calls": ("cut between calls",),
    "serve killed": ("slow text",),
}


class Agent(Beside):
    KINDS = ("tool calls", *_REPLIES, "caller hangs up")
    _serve = None
    _site = None

    def _round(self, kind):
        chance, files = self._chance, self._stage.files
        if self._serve is None:
            self._serve, url = start_serve(self._stage.rig, "--history")
            self._port = urlsplit(url).port
        if self._site is None or len(self._earlier) > chance.randint(3, 8):
            self._begin_task(chance.choice(sorted(self._stage.rig.sites)))
        if kind == "caller hangs up":
            return self._hang_up(self._add([files.held()], "calls"))
        errand = self._add(files.some(chance), *_REPLIES.get(kind, ("calls",)))
        if kind == "serve killed":
            with self._asking() as connection:
                wait_for(lambda: errand.exchanges or _has_reply(connection), "no send and no error")
                time.sleep(chance.random() / 2)
                self._checked(self._serve.kill())
            self._serve = None
            return "after the send" if errand.exchanges else "before the send"
        ending = self._ask(errand)
        if self._open_calls and self._ask(self._add([], "text")) == "answered":
            self._succeeded = True
        return ending

    def _begin_task(self, site):
        self._site, self._messages, self._earlier, self._open_calls = site, [], [], []

    def _add(self, files, *replies):
        """The results of the open calls, or else a message from the human."""
        errand = self._stage.errands.new(self._site, files, self._earlier, *replies)
        self._earlier.append(errand.number)
        calls, self._open_calls = self._open_calls, []
        for id_ in calls:
            result = errand.text if id_ == calls[-1] and not files else "Nothing."
            self._messages.append({"role": "tool", "tool_call_id": id_, "content": result})
        if files or not calls:
            parts = [{"type": "text", "text": errand.text}, *map(_inline, files)]
            self._messages.append({"role": "user", "content": parts})
        return errand

    def _ask(self, errand):
        """As clients do, it asks again after an error."""
        for _ in range(2):
            with self._asking() as connection:
                body = json.load(connection.getresponse())
            if "error" not in body:
                message = body["choices"][0]["message"]
                calls = message.get("tool_calls") or []
                words = tuple(json.loads(call["function"]["arguments"])["word"] for call in calls)
                errand.got.append(Said(message["content"] or "", words))
                self._messages.append(message)
                self._open_calls = [call["id"] for call in calls]
                return "answered"
        return body["error"]["code"]

    def _hang_up(self, errand):
        """Its Stop: it leaves while the site still works on its file."""
        [file] = errand.files
        with self._asking() as connection:
            wait_for(lambda: file.arrived or _has_reply(connection), "no upload and no error")
        errand.stopped_at = file.held_until = time.time() + _NOTICE_S
        self._begin_task(errand.site)
        self._ask(self._add([], "text"))  # it would queue behind a request that lived on
        return "in the upload" if file.arrived else "before the upload"

    @contextlib.contextmanager
    def _asking(self):
        request = {"model": f"{self._site}-web/auto", "messages": self._messages, "tools": _TOOLS}
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=2 * PATIENCE_S)
        with contextlib.closing(connection):
            headers = {"Authorization": f"Bearer {TOKEN}"}
            connection.request("POST", "/v1/chat/completions", json.dumps(request), headers)
            yield connection

    def _close(self):
        if self._serve:
            self._serve.interrupt()
            self._checked(self._serve.wait())


def _has_reply(connection):
    return select.select([connection.sock], [], [], 0)[0]


def _inline(file):
    data = base64.b64encode(file.path.read_bytes()).decode()
    return {"type": "file", "file": {"filename": file.path.name, "file_data": data}}
