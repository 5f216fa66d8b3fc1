"""The least that a CDP script can do: no draft, read-back, history, validation or recovery."""

import json
import time
from base64 import b64decode

from tests.rig.devtools import DevTools

EDITOR = "document.querySelector('[data-ui=editor] :is(textarea, [contenteditable=true])')"
# One round trip: fill by the quickest method, and click in the task that enables Send.
_SEND = f"""(text, sent) => {{
  const editor = {EDITOR};
  const send = () => {{
    const button = document.querySelector("[data-ui=send]:not(:disabled, [aria-disabled=true])");
    if (!button) return;
    observer.disconnect();
    button.click();
    sent?.();
  }};
  const observer = new MutationObserver(send);
  observer.observe(editor.closest("[data-ui=composer]"),
    {{ subtree: true, childList: true, attributes: true }});
  if (editor instanceof HTMLTextAreaElement) {{
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(editor, text);
  }} else {{
    editor.replaceChildren(...text.split("\\n").map((line) => {{
      const paragraph = document.createElement("p");
      paragraph.append(line || document.createElement("br"));
      return paragraph;
    }}));
  }}
  editor.dispatchEvent(new InputEvent("input", {{ bubbles: true }}));
}}"""
_READY = """new Promise(function look(ready) {
  document.documentElement?.dataset.mockReady ? ready() : setTimeout(look, 20, ready);
})"""
_TINY_FRAMES = {
    "format": "jpeg",
    "quality": 1,
    "maxWidth": 16,
    "maxHeight": 16,
    "everyNthFrame": 1000,
}


def _qwen_piece(event):
    delta = event["choices"][0]["delta"] if "choices" in event else {}
    return delta.get("content", ""), delta.get("status") == "finished"


def _chatgpt_piece(event):
    value = event.get("v", "")
    if isinstance(value, dict):
        message = value["message"]
        value = (
            message["author"]["role"] == "assistant" and message["content"].get("parts", [""])[0]
        )
    return value if isinstance(value, str) else "", event.get("type") == "message_stream_complete"


_STREAMS = {
    "qwen": ("/api/v2/chat/completions", _qwen_piece),
    "chatgpt": ("/backend-api/f/conversation", _chatgpt_piece),
}


class BareScript(DevTools):
    def __init__(self, port):
        super().__init__(port)
        self._socket.settimeout(120)

    def attach(self, tab):
        """Its tabs paint all the time, which is quickest and costs the most CPU."""
        session = self.call("Target.attachToTarget", targetId=tab.target_id, flatten=True)
        session = session["sessionId"]
        self.call("Network.enable", session)
        self.call("Emulation.setFocusEmulationEnabled", session, enabled=True)
        self.call("Page.startScreencast", session, **_TINY_FRAMES)
        return session

    def send_in_new_tabs(self, urls, text):
        """All load at once, and each paints only from its page's being ready until its click."""
        tabs = [self.call("Target.createTarget", url=url, background=True) for url in urls]
        sessions = [self.call("Target.attachToTarget", **tab, flatten=True) for tab in tabs]
        due = {}

        def run(session, step, source):
            params = {"expression": source, "awaitPromise": True}
            due[self._send("Runtime.evaluate", session, params)] = session, step

        for session in (each["sessionId"] for each in sessions):
            self.post("Emulation.setFocusEmulationEnabled", session, enabled=True)
            run(session, "load", _READY)
        while due:
            message = self._next_message()
            session, step = due.pop(message.get("id"), (None, None))
            if step == "load" and "error" in message:  # it ran in the tab's first, empty page
                run(session, "load", _READY)
            elif step == "load":
                self.post("Page.startScreencast", session, **_TINY_FRAMES)
                run(session, "send", f"new Promise((sent) => ({_SEND})({json.dumps(text)}, sent))")
            elif step == "send":
                self.post("Page.stopScreencast", session)

    def ask(self, session, site, text):
        """The answer, and when its end marker was read."""
        self.post("Runtime.evaluate", session, expression=f"({_SEND})({json.dumps(text)})")
        path, piece_of = _STREAMS[site]
        pieces, rest = [], b""
        for data in self._body(session, path):
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                if line.startswith(b"data: {"):
                    piece, ended = piece_of(json.loads(line[6:]))
                    pieces.append(piece)
                    if ended:
                        return "".join(pieces), time.time()
        raise AssertionError("unreachable")

    def _body(self, session, path):
        request = asked = None
        while True:
            message = self._next_message()
            method, event = message.get("method"), message.get("params", {})
            if asked and message.get("id") == asked:
                yield b64decode(message["result"]["bufferedData"])
            elif method == "Network.requestWillBeSent":
                if event["request"]["url"].partition("?")[0].endswith(path):
                    request = event["requestId"]
                    switch_on = {"requestId": request}
                    asked = self._send("Network.streamResourceContent", session, switch_on)
            elif method == "Network.dataReceived" and event["requestId"] == request:
                yield b64decode(event.get("data", ""))
