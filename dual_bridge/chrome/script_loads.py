"""The scripts that a page has asked for and not yet got, such as a late code highlighter."""

from urllib.parse import urlsplit

import trio

from dual_bridge.chrome.connection import Json

_OVERDUE_S = 20


class ScriptLoads:
    """An observer of a tab's network events."""

    def __init__(self) -> None:
        self._began: dict[str, float] = {}

    @property
    def pending(self) -> bool:
        return bool(self._began)

    @property
    def overdue(self) -> bool:
        """Some are pending, and all for so long that they may never arrive."""
        return self.pending and trio.current_time() - max(self._began.values()) >= _OVERDUE_S

    def observe(self, name: str, event: Json) -> None:
        match name:
            # A worker's script has no loader, and its end is reported to the worker alone.
            case "Network.requestWillBeSent" if event.get("loaderId") and _is_code(event):
                self._began.setdefault(event["requestId"], trio.current_time())
            case "Network.loadingFinished" | "Network.loadingFailed":
                self._began.pop(event["requestId"], None)
            case "Page.frameNavigated" if not event["frame"].get("parentId"):
                self._began.clear()


def _is_code(event: Json) -> bool:
    return event.get("type") == "Script" or urlsplit(event["request"]["url"]).path.endswith(".wasm")
