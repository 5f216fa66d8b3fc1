"""What a person gives as `--cdp`, and the little that is asked there over HTTP."""

import contextlib
import ipaddress
import json
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, Self
from urllib.parse import quote, urlsplit

from dual_bridge.core.errors import browser as errors
from dual_bridge.core.phrase import BridgeError, UsageError

_LIST_S = 5
_MAX_REPLY_BYTES = 8 * 1024 * 1024
_OPEN_S = 60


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

    def recent_tabs(self) -> list[str]:
        """Blocks. Target ids, the last activated first; none if the browser does not tell."""
        return [str(each.get("id")) for each in self._targets()]

    def tab_urls(self) -> list[str]:
        return [str(each.get("url")) for each in self._targets() if each.get("type") == "page"]

    def open_tab(self, url: str) -> None:
        try:
            self.request("PUT", f"/json/new?{quote(url, safe='')}", _OPEN_S)
        except (OSError, HTTPException) as error:
            raise BridgeError(errors.NO_BROWSER(address=str(self))) from error

    def request(self, method: str, path: str, timeout: float) -> tuple[int, bytes]:
        connect = HTTPSConnection if self.secure else HTTPConnection  # neither uses a proxy
        with contextlib.closing(connect(self.host, self.port, timeout=timeout)) as connection:
            connection.request(method, path)
            reply = connection.getresponse()
            return reply.status, reply.read(_MAX_REPLY_BYTES)

    def _targets(self) -> list[dict[str, Any]]:
        try:
            return [
                dict(each) for each in json.loads(self.request("GET", "/json/list", _LIST_S)[1])
            ]
        except (OSError, HTTPException, ValueError, TypeError):
            return []
