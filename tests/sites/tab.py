"""A decoder fed by hand, as a tab's tap would feed it."""

import json
from itertools import count

from dual_bridge.sites.decoder import (
    Amended,
    Began,
    Closed,
    Data,
    Ended,
    FrameIn,
    FrameOut,
    Opened,
    RequestHead,
    Responded,
)
from dual_bridge.sites.registry import new_decoder
from dual_bridge.sites.replay import replay


def sse(*events):
    """An event is a value, or (name, value)."""
    lines = []
    for event in events:
        name, value = event if isinstance(event, tuple) else ("", event)
        data = value if value == "[DONE]" else json.dumps(value, ensure_ascii=False)
        lines.append(f"event: {name}\n" * bool(name) + f"data: {data}\n\n")
    return "".join(lines).encode(errors="backslashreplace")


def ndjson(*values):
    return "".join(json.dumps(value) + "\n" for value in values).encode()


def decoded(site, saved, status=None):
    return replay(new_decoder(site), saved, status)


def gist(outcome):
    return outcome.state.value, outcome.text, outcome.error and outcome.error.code


def note_codes(outcome):
    return [note.code for note in outcome.notes]


class Tab:
    def __init__(self, site):
        self.decoder = new_decoder(site)
        self.updates = []
        self._streams = count()

    def feed(self, stream, item):
        self.updates += self.decoder.feed(stream, item)

    def request(self, target, body=b"", reply=b"", *, status=200, close=False):
        """`target` is "METHOD /path?query"."""
        method, address = target.split()
        head, stream = RequestHead(method, *address.split("?")), str(next(self._streams))
        assert self.decoder.wants(head)
        self.feed(stream, Opened(head, _bytes(body)))
        if status:
            self.feed(stream, Responded(status))
        self.more(stream, reply, close=close)
        return stream

    def more(self, stream, reply=b"", *, close=False):
        self.feed(stream, Data(_bytes(reply)))
        if close:
            self.feed(stream, Closed())

    def receive(self, *frames):
        for frame in frames:
            self.feed("socket", FrameIn(json.dumps(frame)))

    def emit(self, frame):
        self.feed("socket", FrameOut(json.dumps(frame)))

    def of(self, kind):
        return [update for update in self.updates if isinstance(update, kind)]

    @property
    def ends(self):
        return [gist(update.outcome) for update in self.of(Ended)]

    @property
    def amendments(self):
        return [gist(update.outcome) for update in self.of(Amended)]

    @property
    def outcome(self):
        return self.of(Ended)[-1].outcome

    def preview(self):
        return self.decoder.preview(self.of(Began)[-1].key)

    def abandon(self):
        return self.decoder.abandon(self.of(Began)[-1].key)


def _bytes(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()
