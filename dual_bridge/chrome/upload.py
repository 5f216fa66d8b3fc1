"""Giving a page one file through its own input, and waiting until the site has taken it.

The browser reads the file from disk, so its bytes never pass through the bridge.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.changes import Changes
from dual_bridge.chrome.connection import Json
from dual_bridge.chrome.page import PageText
from dual_bridge.chrome.tab import Tab
from dual_bridge.chrome.upload_traffic import UploadTraffic
from dual_bridge.config.attachments import attachment_of
from dual_bridge.core.errors import uploads as errors
from dual_bridge.core.model import Frozen
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.prompt import Attachment
from dual_bridge.core.uploads import accepts

_POLL_S = 0.05
_CHOOSER_S = 3
_ALERT_S = 0.3  # for the page to put a failed request into words
# How long page and network must rest where the site has not said that it has the file.
_REST_S = 1
_REST_WITHOUT_DONE_S = 5  # where it usually does say so


class UploadStep(Frozen):
    control: Literal["input", "button"] | None = None
    accept: PageText = ""
    shown: bool = False
    working: bool = False
    unreadable: bool = False
    alert: PageText | None = None


# Calls a script under the composer's lease.
Step = Callable[..., Awaitable[UploadStep]]


async def check_unchanged(file: Attachment) -> None:
    now = await trio.to_thread.run_sync(attachment_of, Path(file.path), abandon_on_cancel=True)
    if now.sha256 != file.sha256:
        raise BridgeError(errors.FILE_CHANGED(name=file.name))


async def upload(tab: Tab, file: Attachment, step: Step, notice_s: float, upload_s: float) -> None:
    """BridgeError, with the site's reason if it gives one, unless the site has the file.

    The page has `notice_s` to show it, and the whole upload has `upload_s`.
    """
    found = await step("beginUpload", Path(file.path).name, file.size, notice_s / 2 * 1000)
    if not found.control:
        raise BridgeError(errors.NO_FILE_INPUT(name=file.name))
    if found.accept and not accepts(found.accept.split(","), file):
        site = tab.profile.title
        raise BridgeError(errors.WRONG_TYPE(name=file.name, site=site, types=found.accept[:300]))
    traffic = UploadTraffic(tab.session, tab.profile)
    with tab.watching_network(traffic.observe):
        if found.control == "input":
            target: Json = {"objectId": await tab.script.object_id("fileControl")}
        else:
            target = await _open_chooser(tab, file)
        await tab.session.call(protocol.set_file(target, file.path))
        await _wait_until_taken(tab, file, step, traffic, notice_s, upload_s)


async def _open_chooser(tab: Tab, file: Attachment) -> Json:
    """The input behind a button. Chrome shows no dialog while we intercept it."""
    from cdp import page

    opened: list[Json] = []
    changes = Changes()

    def observe(event: str, params: Json) -> None:
        if event == "Page.fileChooserOpened" and "backendNodeId" in params:
            opened.append({"backendNodeId": params["backendNodeId"]})
            changes.announce()

    with tab.session.observing(observe):
        try:
            await tab.session.call(page.set_intercept_file_chooser_dialog(True))
            await tab.script.call("pressFileControl", user_gesture=True)
            if not await changes.until(lambda: opened, _CHOOSER_S):
                raise BridgeError(errors.NO_FILE_INPUT(name=file.name))
        finally:
            tab.session.post(page.set_intercept_file_chooser_dialog(False))
    return opened[0]


async def _wait_until_taken(
    tab: Tab, file: Attachment, step: Step, traffic: UploadTraffic, notice_s: float, upload_s: float
) -> None:
    """An early Send is ignored, or goes without the file: page and network must both agree."""
    began = worked_at = trio.current_time()
    rest_s = _REST_WITHOUT_DONE_S if tab.profile.upload_done else _REST_S
    while True:
        failure = traffic.failure
        await trio.sleep(_ALERT_S if failure else _POLL_S)
        state, now = await step("uploadState", notice_s * 1000), trio.current_time()
        if state.unreadable:
            raise BridgeError(errors.BROWSER_CANNOT_READ(name=file.name))
        rested = now - max(worked_at, traffic.active_at)
        refused = state.alert and not state.shown and not traffic.busy and not traffic.done
        if failure or (refused and rested > _REST_S):
            reason = (state.alert or failure or "")[:300].rstrip(".")
            raise BridgeError(errors.UPLOAD_REFUSED(name=file.name, reason=reason))
        if state.working or traffic.busy:
            worked_at = now
        elif not traffic.failure and (traffic.done or rested > rest_s) and state.shown:
            return
        elif rested > notice_s:
            raise BridgeError(errors.NOT_TAKEN(name=file.name))
        if now - began > upload_s:
            raise BridgeError(errors.STALLED(name=file.name, seconds=f"{upload_s:g}"))
