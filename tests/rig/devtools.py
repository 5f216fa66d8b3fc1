"""A small blocking DevTools client that shares nothing with the bridge's own."""

import itertools
import json
import socket
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, Request, TextMessage

PATIENCE_S = 30


class DevToolsError(Exception):
    pass


class DevTools:
    def __init__(self, port):
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)) as http:
            http.request("GET", "/json/version")
            url = urlsplit(json.load(http.getresponse())["webSocketDebuggerUrl"])
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._protocol = WSConnection(ConnectionType.CLIENT)
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._socket.sendall(self._protocol.send(Request(url.netloc, url.path)))
        while not isinstance(self._next_event(), AcceptConnection):
            pass

    def close(self):
        self._socket.close()

    def post(self, method, session=None, until=None, **params):
        """Send a command whose reply may never come, and wait for the event `until`."""
        with self._lock:
            self._send(method, session, params)
            while until and self._next_message().get("method") != until:
                pass

    def call(self, method, session=None, **params):
        with self._lock:
            sent = self._send(method, session, params)
            while (message := self._next_message()).get("id") != sent:
                pass
        if "error" in message:
            raise DevToolsError(f"{method}: {message['error']['message']}")
        return message["result"]

    def _send(self, method, session, params):
        command = {"id": next(self._ids), "method": method, "params": params}
        if session:
            command["sessionId"] = session
        self._socket.sendall(self._protocol.send(TextMessage(json.dumps(command))))
        return command["id"]

    def _next_message(self):
        parts = []
        while True:
            if isinstance(event := self._next_event(), TextMessage):
                parts.append(event.data)
                if event.message_finished:
                    return json.loads("".join(parts))

    def _next_event(self):
        while (event := next(self._protocol.events(), None)) is None:
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionError("The browser closed the connection.")
            self._protocol.receive_data(data)
        return event
