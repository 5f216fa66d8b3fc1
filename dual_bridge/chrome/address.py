"""From what a person gives as `--cdp` to the browser's WebSocket."""

import contextlib
import ipaddress
import json
import os
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError, UsageError

_LIST_S = 5
_MAX_REPLY_BYTES = 8 * 1024 * 1024
_EVERYDAY_PROFILES = (
    "google-chrome",
    "chromium",
    "microsoft-edge",
    "BraveSoftware/Brave-Browser",
    "Google/Chrome",
    "Microsoft Edge",
    "Google/Chrome/User Data",
    "Microsoft/Edge/User Data",
)


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    secure: bool = False
    socket_path: str | None = None

    @classmethod
    def parse(cls, value: int | str) -> Self:
        text = str(value).strip()
        if text.isdecimal():
            text = f"127.0.0.1:{text}"
        with contextlib.suppress(ValueError):
            parts = urlsplit(text if "://" in text else f"http://{text}")
            secure = parts.scheme in ("https", "wss")
            port = parts.port or (443 if secure else None)
            if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and port:
                direct = parts.scheme.startswith("ws") and parts.path.strip("/")
                return cls(parts.hostname, port, secure, parts.path if direct else None)
        raise UsageError(errors.BAD_CDP_ADDRESS(value=str(value)))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def find_socket_path(self, timeout: float) -> str:
        """Blocks. Only the path is taken from the reply, so it cannot send us to another host."""
        if self.socket_path:
            return self.socket_path
        try:
            status, body = self._get("/json/version", timeout)
            if status == 404 and (path := self._everyday_socket_path()):
                return path
            return urlsplit(str(json.loads(body)["webSocketDebuggerUrl"])).path
        except OSError as error:
            raise BridgeError(errors.NO_BROWSER(address=str(self))) from error
        except (HTTPException, ValueError, KeyError, TypeError) as error:
            raise BridgeError(errors.NOT_DEVTOOLS(address=str(self))) from error

    def recent_tabs(self) -> list[str]:
        """Blocks. Target ids, the last activated first; none if the browser does not tell."""
        try:
            return [str(each["id"]) for each in json.loads(self._get("/json/list", _LIST_S)[1])]
        except (OSError, HTTPException, ValueError, KeyError, TypeError):
            return []

    def _get(self, path: str, timeout: float) -> tuple[int, bytes]:
        connect = HTTPSConnection if self.secure else HTTPConnection  # neither uses a proxy
        with contextlib.closing(connect(self.host, self.port, timeout=timeout)) as connection:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.status, reply.read(_MAX_REPLY_BYTES)

    def _everyday_socket_path(self) -> str | None:
        """Debugging switched on at chrome://inspect announces itself only in the profile."""
        roots = [Path.home() / ".config", Path.home() / "Library/Application Support"]
        if local := os.environ.get("LOCALAPPDATA"):
            roots.append(Path(local))
        for file in (r / name / "DevToolsActivePort" for r in roots for name in _EVERYDAY_PROFILES):
            with contextlib.suppress(OSError, ValueError):
                port, path = file.read_text("ascii").split()
                if self.is_loopback and int(port) == self.port:
                    return path
        return None
