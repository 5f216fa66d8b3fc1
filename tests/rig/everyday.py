"""Chrome with debugging switched on at chrome://inspect, as a gate before a real browser."""

import contextlib
import json
import queue
import re
import socket
import socketserver
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

_PATIENCE_S = 60


class Everyday(socketserver.ThreadingTCPServer):
    """HTTP gets 404. Each WebSocket raises a dialog, which waits for `allow` or `cancel`."""

    daemon_threads = True

    def __init__(self, browser_port=None):
        super().__init__(("127.0.0.1", 0), _Client)
        self.port, self.browser_port = self.server_address[1], browser_port
        self.dialogs = 0
        self.answers = queue.Queue()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.cancel()
        self.shutdown()
        self.server_close()

    def allow(self):
        self.answers.put(True)

    def cancel(self):
        self.answers.put(False)


class _Client(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, queue.Empty):
            head = self.request.recv(1 << 16)
            if b"upgrade: websocket" not in head.lower():
                self._reply("404 Not Found")
                return
            self.server.dialogs += 1
            known = head.startswith(b"GET /devtools/browser")
            if known and self.server.answers.get(timeout=_PATIENCE_S):
                self._pass_on(head)
            else:
                self._reply("403 Forbidden")

    def _reply(self, status):
        self.request.sendall(f"HTTP/1.1 {status}\r\nContent-Length:0\r\n\r\n".encode())

    def _pass_on(self, head):
        port = self.server.browser_port
        with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_S)) as http:
            http.request("GET", "/json/version")
            path = urlsplit(json.load(http.getresponse())["webSocketDebuggerUrl"]).path
        with socket.create_connection(("127.0.0.1", port)) as browser:
            browser.sendall(re.sub(rb"/devtools/browser\S*", path.encode(), head, count=1))
            back = threading.Thread(target=_copy, args=[browser, self.request], daemon=True)
            back.start()
            _copy(self.request, browser)
            back.join(_PATIENCE_S)


def _copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
