"""Putting a prompt into a page's composer, submitting it once, and leaving the draft as it was."""

import contextlib
import logging
from collections.abc import Callable, Sequence
from typing import Literal

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import COMMAND_S, CdpError, CdpTimeout
from dual_bridge.chrome.page import Dialog, PageText, ask
from dual_bridge.chrome.tab import Tab
from dual_bridge.chrome.upload import UploadStep, check_unchanged, upload
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.errors import uploads as upload_errors
from dual_bridge.core.model import new_id
from dual_bridge.core.phrase import BridgeError, Problem
from dual_bridge.core.prompt import Attachment
from dual_bridge.sites.profile import FillMethod

_SUBMIT_VALID_S = 3
_UNWELL_S = 1
_log = logging.getLogger("bridge.inject")

Refusal = Literal[
    "no-composer",
    "attachment",
    "busy",
    "touched",
    "no-send",
    "expired",
    "changed",
    "no-tool",
    "file-lost",
]
_REFUSALS = {
    "no-composer": errors.COMPOSER_NOT_FOUND,
    "attachment": errors.ATTACHMENT_WAITING,
    "busy": errors.STILL_ANSWERING,
    "touched": errors.PERSON_TYPING,
    "no-send": errors.SEND_NOT_READY,
    "expired": errors.TAB_TOO_SLOW,
    "changed": errors.TEXT_NOT_TAKEN,
    "no-tool": errors.TOOL_NOT_KEPT,
    "file-lost": upload_errors.FILE_LOST,
}


class _Step(UploadStep):
    refusal: Refusal | Dialog | None = None
    draft: PageText = ""
    filled: Literal["yes", "no", "insert"] = "no"
    tried: FillMethod | None = None
    guessed: tuple[Literal["composer", "send"], ...] = ()
    page_ms: float = 0
    restored: bool = False
    files_left: bool = False

    @property
    def problem(self) -> Problem | None:
        if isinstance(self.refusal, Dialog):
            return self.refusal.problem
        return _REFUSALS[self.refusal]() if self.refusal else None


class Composer:
    """One prompt's use of the composer. The page gives it back by itself if we die meanwhile."""

    def __init__(self, tab: Tab, text: str, seconds: float) -> None:
        self._tab = tab
        self._text = text.replace("\r\n", "\n").replace("\r", "\n")  # as every editor has them
        self._seconds = seconds
        self._lease = new_id()
        self._page_offset_ms = 0.0
        self.draft = ""
        self.files_left = False
        self.guessed: tuple[str, ...] = ()

    async def prepare(self, files: Sequence[Attachment] = (), upload_s: float = 0) -> None:
        """Fill, read back, upload, and wait for Send. Nothing in here can send the prompt."""
        for file in files:
            await check_unchanged(file)
        deadline = trio.current_time() + self._seconds
        step = await self._step("prepareComposer", self._text, self._seconds * 1000, bool(files))
        self.draft = self.draft or step.draft
        method = step.tried
        if step.filled != "yes":
            method = await self._fill_by_any(but=step.tried)
        for file in files:  # one at a time, so that each reply and error is known to be its own
            await upload(self._tab, file, self._step, self._seconds, upload_s)
            deadline = trio.current_time() + self._seconds
        if step.filled != "yes" or files:
            step = await self._step("awaitSend", (deadline - trio.current_time()) * 1000)
        _log.debug("filled %d characters by %s", len(self._text), method)
        self.guessed = step.guessed
        self._page_offset_ms = step.page_ms - trio.current_time() * 1000

    async def _fill_by_any(self, *, but: FillMethod | None) -> FillMethod:
        for method in self._tab.profile.fill:
            if method != but and await self._fill(method):
                return method
        raise BridgeError(errors.TEXT_NOT_TAKEN())

    async def _fill(self, method: FillMethod) -> bool:
        step = await self._step("fillComposer", method)
        if step.filled == "insert":
            await self._tab.session.call(protocol.insert_text(self._text), self._seconds)
            step = await self._step("readBack")
        return step.filled == "yes"

    def submit(self, refused: Callable[[Problem], None]) -> None:
        """The one click. `refused` is called only on proof that it did not happen."""

        def returned(value: object) -> None:
            if problem := _Step.model_validate(value).problem:
                refused(problem)

        # A blocked tab runs the call whenever it wakes, so the call carries its own expiry.
        expiry = (trio.current_time() + _SUBMIT_VALID_S) * 1000 + self._page_offset_ms
        if not self._tab.script.post("submit", self._lease, expiry, then=returned):
            refused(errors.TAB_TOO_SLOW())

    def start_giving_back(self, *, patience: float) -> None:
        """`patience` is how long the site may take to empty the composer by itself."""
        self._tab.script.post("giveBack", self._lease, self.draft, patience * 1000)

    async def give_back(self, *, timeout: float = 5) -> bool:
        """Remove our text and put the draft back; say whether the draft is safe."""
        if self._tab.dialog:  # the page will do it once the dialog is closed
            self.start_giving_back(patience=0)
            return not self.draft
        return await self.give_back_when_free(timeout)

    async def give_back_when_free(self, timeout: float) -> bool:
        """The same, waiting for a dialog to be closed."""
        with contextlib.suppress(CdpError):
            args = (self._lease, self.draft, 0)
            step = await ask(self._tab.script, _Step, "giveBack", *args, timeout=timeout)
            self.files_left |= step.files_left
            return step.restored or not self.draft
        return not self.draft

    async def _step(self, name: str, *args: object) -> _Step:
        step = await ask(
            self._tab.script, _Step, name, self._lease, *args, timeout=self._seconds + 1
        )
        if step.problem:
            raise BridgeError(step.problem)
        return step


async def read_draft(tab: Tab) -> str | None:
    """None if the page does not answer."""
    if tab.crashed:
        return ""
    timeout = _UNWELL_S if tab.dialog or tab.trouble else COMMAND_S
    try:
        return (await ask(tab.script, _Step, "readDraft", timeout=timeout)).draft
    except CdpError as error:
        return None if isinstance(error, CdpTimeout) else ""


async def put_draft(tab: Tab, draft: str) -> bool:
    return (await ask(tab.script, _Step, "giveBack", "", draft, 0)).restored
