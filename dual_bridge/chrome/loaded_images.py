"""The images that a page has loaded while we listened, out of the browser's memory.

Not by `Page.getResourceContent`: Chrome then asks the site for its style sheets and manifest again.
"""

from base64 import b64decode

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Json
from dual_bridge.chrome.tab import Tab

_MOST_KEPT = 500


class LoadedImages:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._requests: dict[int, str] = {}  # by the hash of an address, which may be a long data:

    async def listen(self) -> None:
        with self._tab.watching_network(self._observe):
            await trio.sleep_forever()

    def _observe(self, event: str, params: Json) -> None:
        if event == "Network.requestWillBeSent" and params.get("type") == "Image":
            key = _key(params["request"]["url"])
            self._requests.pop(key, None)
            self._requests[key] = params["requestId"]
            if len(self._requests) > _MOST_KEPT:
                del self._requests[next(iter(self._requests))]

    async def content(self, url: str) -> bytes:
        """Empty if the browser has it no more."""
        if (request := self._requests.get(_key(url))) is None:
            return b""
        try:
            body, in_base64 = await self._tab.session.call(protocol.response_body(request))
        except CdpError:
            return b""
        return b64decode(body) if in_base64 else body.encode(errors="replace")


def _key(url: str) -> int:
    return hash(url.partition("#")[0])
