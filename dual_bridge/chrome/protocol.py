"""The commands that PyCDP, generated in 2020, lacks or has in an older form."""

from base64 import b64decode

from dual_bridge.chrome.connection import CdpCommand, Json


def stream_resource_content(request_id: str) -> CdpCommand[bytes]:
    """Switches a reply's bytes on, and returns those that came before."""
    reply = yield {"method": "Network.streamResourceContent", "params": {"requestId": request_id}}
    return b64decode(reply["bufferedData"])


def request_body(request_id: str) -> CdpCommand[bytes]:
    reply = yield {"method": "Network.getRequestPostData", "params": {"requestId": request_id}}
    data: str = reply["postData"]
    return b64decode(data) if reply.get("base64Encoded") else data.encode("utf-8", "replace")


def add_binding(name: str, world: str) -> CdpCommand[None]:
    """Only the named world gets it; the page never sees it."""
    yield {"method": "Runtime.addBinding", "params": {"name": name, "executionContextName": world}}


def main_frame() -> CdpCommand[Json]:
    reply = yield {"method": "Page.getFrameTree"}
    frame: Json = reply["frameTree"]["frame"]
    return frame


def create_window(url: str) -> CdpCommand[str]:
    params = {"url": url, "newWindow": True, "background": True, "focus": False}
    reply = yield {"method": "Target.createTarget", "params": params}
    return str(reply["targetId"])


def window_of(tab_id: str) -> CdpCommand[int]:
    reply = yield {"method": "Browser.getWindowForTarget", "params": {"targetId": tab_id}}
    return int(reply["windowId"])
