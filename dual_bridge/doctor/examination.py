"""A doctor's visit: a session with its windows, and each of them examined."""

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import trio
from cdp import browser

from dual_bridge.chrome.connection import CdpError
from dual_bridge.chrome.link import Link
from dual_bridge.config.config import Config
from dual_bridge.config.signals import ending_signals
from dual_bridge.core.errors import tab as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.status import ChatState
from dual_bridge.core.turn import Source
from dual_bridge.doctor import checks, trial
from dual_bridge.doctor.findings import Findings
from dual_bridge.doctor.page import looking_at
from dual_bridge.engine import Session, Window, open_bridge, open_session
from dual_bridge.i18n import _

T = TypeVar("T")


class Examination:
    def __init__(self, config: Config, session: Session, link: Link) -> None:
        self.config = config
        self.session = session
        self.link = link
        self.browser: str | None = None  # its product and version
        self.findings: list[Findings] = []

    async def check(self, *, send: bool) -> "Examination":
        async with trio.open_nursery() as nursery:
            for window in self.session.windows.values():
                findings = Findings(window.number, window.site, window.status.title)
                self.findings.append(findings)
                is_site = window.site in self.config.profiles
                nursery.start_soon(self._site if is_site else self._api, findings, window, send)
        return self

    async def _api(self, findings: Findings, window: Window, send: bool) -> None:
        checks.check_api(findings, await window.settled(), send=send)
        if send and not findings.failed:
            await trial.try_turn(findings, self.session, window)

    async def _site(self, findings: Findings, window: Window, send: bool) -> None:
        profile, timeouts = self.config.profiles[window.site], self.config.settings.timeouts
        problem = await window.settled()
        status = window.status
        checks.check_status(findings, status, problem, profile, await self._name_browser())
        if status.tab and not findings.failed:
            try:
                async with looking_at(self.link, status.tab, profile) as tab:
                    await checks.check_controls(findings, tab, profile)
                    if send and not findings.failed and window.status.state is ChatState.READY:
                        waits = {"turn_s": timeouts.turn_s, "paint_s": timeouts.resume_s}
                        await trial.try_in_tab(
                            findings, self.session, window, tab, profile, **waits
                        )
            except CdpError:
                problem = window.status.problem or errors.TAB_HUNG()
                findings.add(checks.subject_of(problem), "failed", problem)
        if send and not findings.turn:
            findings.add("turn", "failed", _("Nothing was sent. See to the lines above first."))

    async def _name_browser(self) -> str:
        if self.link.connection and not self.browser:
            with contextlib.suppress(CdpError):
                self.browser = (await self.link.connection.root.call(browser.get_version()))[1]
        return _("{browser} at {address}").format(
            browser=self.browser or _("A browser"), address=str(self.link.address)
        )


def examine(config: Config, work: Callable[[Examination], Awaitable[T]]) -> T | None:
    """What `work` returns, or None if Ctrl+C ended it."""
    result = trio.run(_examine, config, work)
    if isinstance(result, BridgeError):
        raise result
    return result


async def _examine(
    config: Config, work: Callable[[Examination], Awaitable[T]]
) -> T | BridgeError | None:
    with trio.open_signal_receiver(*ending_signals()) as signals:
        async with open_bridge(config) as bridge, open_session(bridge) as session:
            examination = Examination(config, session, bridge.chats.browser.link)
            try:
                return await _unless(partial(anext, signals), partial(work, examination))
            finally:
                for handle in session.windows.handles:
                    if handle.turn.source is Source.USER_UI:  # the trial turn, after Ctrl+C
                        handle.stop()


async def _unless(
    interruption: Callable[[], Awaitable[object]], work: Callable[[], Awaitable[T]]
) -> T | BridgeError | None:
    result: T | BridgeError | None = None

    async def watch() -> None:
        await interruption()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch)
        try:
            result = await work()
        except BridgeError as error:  # returned, since the nurseries would wrap it in groups
            result = error
        nursery.cancel_scope.cancel()
    return result
