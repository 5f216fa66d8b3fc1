"""One attached tab: its life, its navigations, and keeping it awake in the background."""

import contextlib
from collections.abc import AsyncIterator, Callable, Iterator

from dual_bridge.chrome import protocol
from dual_bridge.chrome.connection import CdpError, Connection, Json, Session
from dual_bridge.chrome.script import BINDING, Script
from dual_bridge.core.status import TabInfo
from dual_bridge.sites.profile import Profile, origin_of


class Tab:
    def __init__(self, session: Session, info: TabInfo, profile: Profile) -> None:
        self.session = session
        self.profile = profile
        self.id = info.id
        self.url = info.url
        self.script = Script(session, profile)
        self.crashed = False
        self.dialog = False
        self.on_change: Callable[[], None] = lambda: None
        self.on_navigated: Callable[[bool], None] = lambda new_document: None
        self.on_notice: Callable[[str], None] = lambda payload: None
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

    def wake(self) -> None:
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
        self.script.forget()
        self.on_navigated(True)

    def _moved(self, event: Json) -> None:
        if event["frameId"] == self._frame_id:
            self.url = event["url"]
            self.on_navigated(False)

    def _set_dialog(self, is_open: bool) -> None:
        self.dialog = is_open
        self.on_change()

    def _crashed(self, _: Json) -> None:
        self.crashed = True
        self.script.forget()
        self.session.fail_waiting()
        self.on_change()

    def _notified(self, event: Json) -> None:
        if event["name"] == BINDING:
            self.on_notice(event["payload"])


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
