"""One attached tab: its life, its page's state, and keeping it awake in the background."""

import contextlib
import json
import logging
import math
from collections.abc import AsyncIterator, Callable, Iterator

import trio

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, CdpTimeout, Connection, Json, Session
from dual_bridge.chrome.page import Notice, PageState, ask
from dual_bridge.chrome.script import BINDING, DidNotLoad, Script
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import Problem
from dual_bridge.core.status import TabInfo
from dual_bridge.sites.profile import Profile, origin_of

_HEARTBEAT_S = 10
_UNWELL_RETRY_S = 0.5
_invalid = logging.getLogger("bridge.invalid")


class Tab:
    def __init__(self, session: Session, info: TabInfo, profile: Profile) -> None:
        self.session = session
        self.profile = profile
        self.id = info.id
        self.url = info.url
        self.script = Script(session, profile)
        self.crashed = False
        self.dialog = False
        self.page: PageState | None = None  # known only while it is watched
        self.trouble: Problem | None = None  # why it is not
        self.loaded_at = math.inf  # when this document first said that it had loaded
        self.on_change: Callable[[], None] = lambda: None
        self.on_navigated: Callable[[bool], None] = lambda new_document: None
        self.on_notice: Callable[[Notice], None] = lambda notice: None
        self._look_due = trio.Event()
        self._frame_id = info.id
        self._painters = 0
        self._network_watchers = 0
        session.on("Page.frameNavigated", self._navigated)
        session.on("Page.navigatedWithinDocument", self._moved)
        session.on("Page.javascriptDialogOpening", lambda _: self._set_dialog(True))
        session.on("Page.javascriptDialogClosed", lambda _: self._set_dialog(False))
        session.on("Inspector.targetCrashed", self._crashed)
        session.on("Runtime.bindingCalled", self._notified)
        # Not awaited: a crashed or blocked tab answers these only once it is well again.
        session.post(protocol.enable_inspector())
        session.post(protocol.enable_page())
        session.post(protocol.main_frame(), self._located)
        # Keeps a hidden tab's timers running, and keeps it from being frozen.
        session.post(protocol.emulate_focus(True))

    @property
    def blocked(self) -> Problem | None:
        if self.crashed:
            return errors.TAB_CRASHED()
        return errors.TAB_DIALOG() if self.dialog else None

    @property
    def is_challenged(self) -> bool:
        return bool(self.page and self.page.challenge)

    @property
    def is_painting(self) -> bool:
        return self._painters > 0

    @contextlib.contextmanager
    def painting(self) -> Iterator[None]:
        """Give a hidden tab animation frames. It costs CPU, so only while something is due."""
        self._painters += 1
        if self._painters == 1:
            self.session.post(protocol.start_tiny_screencast())
        try:
            yield
        finally:
            self._painters -= 1
            if not self._painters:
                self.session.post(protocol.stop_screencast())

    @contextlib.contextmanager
    def watching_network(self, observer: Callable[[str, Json], None]) -> Iterator[None]:
        """Where answers are read from the page, nothing else has the network's events on."""
        untapped = self.profile.capture != "network"
        self._network_watchers += 1
        if untapped and self._network_watchers == 1:
            self.session.post(protocol.enable_network())
        try:
            with self.session.observing(observer):
                yield
        finally:
            self._network_watchers -= 1
            if untapped and not self._network_watchers:
                self.session.post(protocol.disable_network())

    async def watch_page(self) -> None:
        """The page reports its own changes; this renews that, and notices a hung tab."""
        while True:
            self._look_due, told = trio.Event(), self.page
            try:
                state = await ask(self.script, PageState, "watch")
                if self.page is not told:
                    continue  # a report came meanwhile, and may be the newer of the two
                self._noticed(Notice(kind="state", state=state))
            except CdpTimeout:
                self.trouble = errors.TAB_HUNG()
                self._wake()
            except DidNotLoad:
                self.trouble = errors.DID_NOT_LOAD()
            except CdpError:
                self.page = None
            self.on_change()
            # A human check may start over whenever a script runs in its page.
            well = self.page and (self.page.composer or self.page.challenge) and not self.trouble
            with trio.move_on_after(_HEARTBEAT_S if well else _UNWELL_RETRY_S):
                await self._look_due.wait()

    def look_again(self) -> None:
        self._look_due.set()

    def _wake(self) -> None:
        self.session.post(protocol.unfreeze())
        self.session.post(protocol.emulate_focus(False))
        self.session.post(protocol.emulate_focus(True))

    def _located(self, frame: Json | CdpError) -> None:
        """A page that was on its way when we attached can land unannounced, and elsewhere."""
        if not isinstance(frame, CdpError):
            url = _url_of(frame)
            if origin_of(url) and url != self.url:
                self.url = url
                self.on_navigated(False)

    def _navigated(self, event: Json) -> None:
        frame = event["frame"]
        if frame.get("parentId"):
            return
        self._frame_id = frame["id"]
        self.url = _url_of(frame)
        self.crashed = self.dialog = False
        self.page = self.trouble = None
        self.loaded_at = math.inf
        self.script.forget()
        self.look_again()
        self.on_navigated(True)

    def _moved(self, event: Json) -> None:
        if event["frameId"] == self._frame_id:
            self.url = event["url"]
            self.on_navigated(False)

    def _set_dialog(self, is_open: bool) -> None:
        self.dialog = is_open
        self.look_again()
        self.on_change()

    def _crashed(self, _: Json) -> None:
        self.crashed, self.page = True, None
        self.script.forget()
        self.session.fail_waiting()
        self.on_change()

    def _notified(self, event: Json) -> None:
        if event["name"] != BINDING:
            return
        try:
            notice = Notice.model_validate(json.loads(event["payload"]))
        except ValueError:
            _invalid.warning("dropped a notice from the page")
        else:
            self._noticed(notice)

    def _noticed(self, notice: Notice) -> None:
        if notice.state:
            self.page, self.trouble = notice.state, None
            if notice.state.loaded:
                self.loaded_at = min(self.loaded_at, trio.current_time())
        self.on_notice(notice)


def _url_of(frame: Json) -> str:
    return str(frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", ""))


@contextlib.asynccontextmanager
async def attached(connection: Connection, tab_id: str) -> AsyncIterator[Session]:
    session_id = await connection.root.call(protocol.attach(tab_id))
    session = connection.session(session_id)
    try:
        yield session
    finally:
        session.close()
        connection.root.post(protocol.detach(session_id))
