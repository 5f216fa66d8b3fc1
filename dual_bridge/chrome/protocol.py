"""The DevTools commands that a send needs, and those that PyCDP, generated in 2020, lacks.

PyCDP builds the others. Its import takes 0.2 s, so it is imported only where one is used.
"""

from base64 import b64decode
from collections.abc import Iterable

from dual_bridge.chrome.connection import CdpCommand, CdpError, Json

# Chrome's default buffers make the renderer grow; much smaller ones lose a reply's beginning.
_NETWORK_LIMITS = {
    "maxTotalBufferSize": 10_000_000,
    "maxResourceBufferSize": 8_000_000,  # a long turn's request is fetched from here
    # A body comes in its request's event at six times its size: an upload's would break the socket.
    "maxPostDataSize": 1_000_000,
}


def _command(method: str, **params: object) -> CdpCommand[None]:
    yield {"method": method, "params": params}


def discover_tabs() -> CdpCommand[None]:
    return _command("Target.setDiscoverTargets", discover=True)


def attach(tab_id: str) -> CdpCommand[str]:
    params = {"targetId": tab_id, "flatten": True}
    reply = yield {"method": "Target.attachToTarget", "params": params}
    return str(reply["sessionId"])


def detach(session_id: str) -> CdpCommand[None]:
    return _command("Target.detachFromTarget", sessionId=session_id)


def close_tab(tab_id: str) -> CdpCommand[None]:
    return _command("Target.closeTarget", targetId=tab_id)


def enable_inspector() -> CdpCommand[None]:
    return _command("Inspector.enable")


def enable_page() -> CdpCommand[None]:
    return _command("Page.enable")


def navigate(url: str) -> CdpCommand[None]:
    return _command("Page.navigate", url=url)


def reload() -> CdpCommand[None]:
    return _command("Page.reload")


def unfreeze() -> CdpCommand[None]:
    return _command("Page.setWebLifecycleState", state="active")


def emulate_focus(enabled: bool) -> CdpCommand[None]:
    return _command("Emulation.setFocusEmulationEnabled", enabled=enabled)


def start_tiny_screencast() -> CdpCommand[None]:
    size = {"maxWidth": 16, "maxHeight": 16}
    return _command("Page.startScreencast", format="jpeg", quality=1, **size, everyNthFrame=1000)


def stop_screencast() -> CdpCommand[None]:
    return _command("Page.stopScreencast")


def insert_text(text: str) -> CdpCommand[None]:
    return _command("Input.insertText", text=text)


def create_world(frame_id: str, name: str) -> CdpCommand[int]:
    params = {"frameId": frame_id, "worldName": name}
    reply = yield {"method": "Page.createIsolatedWorld", "params": params}
    return int(reply["executionContextId"])


def evaluate(expression: str) -> CdpCommand[object]:
    """Its awaited value, if that is a primitive one."""
    params = {"expression": expression, "awaitPromise": True}
    reply = yield {"method": "Runtime.evaluate", "params": params}
    return reply["result"].get("value")


def call_function(
    source: str,
    on: Json,
    arguments: Iterable[object],
    *,
    by_value: bool = True,
    user_gesture: bool = False,
) -> CdpCommand[Json]:
    """The awaited result as a remote object. `on` holds an `objectId` or `executionContextId`."""
    params = {
        "functionDeclaration": source,
        **on,
        "arguments": [{"value": each} for each in arguments],
        "returnByValue": by_value,
        "userGesture": user_gesture,
        "awaitPromise": True,
    }
    reply = yield {"method": "Runtime.callFunctionOn", "params": params}
    result: Json = reply["result"]
    if "exceptionDetails" in reply:
        raise CdpError(f"the script threw {result.get('className')}")
    return result


def pause_requests(patterns: Iterable[str]) -> CdpCommand[None]:
    return _command("Fetch.enable", patterns=[{"urlPattern": each} for each in patterns])


def continue_request(paused_id: str) -> CdpCommand[None]:
    return _command("Fetch.continueRequest", requestId=paused_id)


def stop_pausing() -> CdpCommand[None]:
    return _command("Fetch.disable")


def enable_network() -> CdpCommand[None]:
    return _command("Network.enable", **_NETWORK_LIMITS)


def disable_network() -> CdpCommand[None]:
    return _command("Network.disable")


def response_body(request_id: str) -> CdpCommand[tuple[str, bool]]:
    """The body, and whether it is in base64."""
    reply = yield {"method": "Network.getResponseBody", "params": {"requestId": request_id}}
    return str(reply["body"]), bool(reply["base64Encoded"])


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
    return _command("Runtime.addBinding", name=name, executionContextName=world)


def set_file(file_input: Json, path: str) -> CdpCommand[None]:
    """`file_input` holds an `objectId` or a `backendNodeId`."""
    return _command("DOM.setFileInputFiles", **file_input, files=[path])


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
