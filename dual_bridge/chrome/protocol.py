"""The commands that PyCDP, generated in 2020, lacks or has in an older form."""

from base64 import b64decode

from dual_bridge.chrome.connection import CdpCommand, Json

# Chrome's default buffers make the renderer grow; much smaller ones lose a reply's beginning.
_NETWORK_LIMITS = {
    "maxTotalBufferSize": 10_000_000,
    "maxResourceBufferSize": 8_000_000,  # a long turn's request is fetched from here
    # A body comes in its request's event at six times its size: an upload's would break the socket.
    "maxPostDataSize": 1_000_000,
}


def enable_network() -> CdpCommand[None]:
    yield {"method": "Network.enable", "params": _NETWORK_LIMITS}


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


def set_file(file_input: Json, path: str) -> CdpCommand[None]:
    """`file_input` holds an `objectId` or a `backendNodeId`."""
    yield {"method": "DOM.setFileInputFiles", "params": {**file_input, "files": [path]}}


def main_frame() -> CdpCommand[Json]:
    reply = yield {"method": "Page.getFrameTree"}
    frame: Json = reply["frameTree"]["frame"]
    return frame


def create_window(url: str) -> CdpCommand[str]:
    params = {"url": url, "newWindow": True, "background": True, "focus": False}
    reply = yield {"method": "Target.createTarget", "params": params}
    return str(reply["targetId"])


def active_tab_urls() -> CdpCommand[set[str]]:
    """Of the tab in front in each window. Such a target's id is not its page's."""
    reply = yield {"method": "Target.getTargets", "params": {"filter": [{"type": "tab"}]}}
    tabs = reply["targetInfos"]
    return {tab["url"] for tab in tabs if tab.get("embedderData", {}).get("tabActive")}


def window_of(tab_id: str) -> CdpCommand[int]:
    reply = yield {"method": "Browser.getWindowForTarget", "params": {"targetId": tab_id}}
    return int(reply["windowId"])
