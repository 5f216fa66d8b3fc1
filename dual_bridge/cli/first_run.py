"""`dual-bridge` with no command: find or start the browser, log in, check, and open the screen."""

import re
import threading
import time
import warnings
from collections.abc import Callable

import typer

from dual_bridge.chrome.dedicated import Running, running_browser, start_dedicated
from dual_bridge.cli.question import answer_to
from dual_bridge.cli.startup import configured
from dual_bridge.config.config import Config
from dual_bridge.config.load import with_changes
from dual_bridge.config.save import save_settings
from dual_bridge.config.signals import INTERRUPTED
from dual_bridge.config.windows import check_windows
from dual_bridge.core.errors.browser import NOT_YET_ALLOWED
from dual_bridge.core.events import Error, Event, TabStatus
from dual_bridge.core.limits import MAX_WINDOWS
from dual_bridge.core.phrase import BridgeError, BridgeWarning, UsageError
from dual_bridge.core.plain import printable
from dual_bridge.core.status import ChatStatus
from dual_bridge.engine import Command, Session
from dual_bridge.i18n import _

_POLL_S = 0.5
_STEADY_S = 0.3  # a page may show its composer just before its login button
_NO_TAB = ("TAB_NOT_FOUND", "SECOND_TAB_NEEDED")


def guide() -> None:
    try:
        with configured(window_count=(2, MAX_WINDOWS)) as config:
            status = _guide(config)
    except KeyboardInterrupt:
        print()
        status = INTERRUPTED
    if status is None:
        from dual_bridge.cli.commands.tui import tui

        tui(demo=True)
    raise typer.Exit(status or 0)


def describe(running: Running) -> str:
    address = running.listener.address
    if running.profile:
        return _(
            "The browser is listening at {address}.\n"
            "It uses a profile of its own, {profile}, so your everyday logins are not "
            "there: log in to each site once, and the profile will remember it."
        ).format(address=address, profile=running.profile)
    if running.listener.needs_approval:
        return _(
            "Your everyday browser is listening at {address}, with your logins. "
            "Open the sites in it, and press Allow each time the bridge starts.\n"
            "For a separate profile instead, switch debugging off at "
            "chrome://inspect/#remote-debugging, and run `dual-bridge chrome`."
        ).format(address=address)
    return _("A browser is already listening at {address}.").format(address=address)


def _guide(config: Config) -> int | None:
    """The screen's exit status, or None if the person wants the demo."""
    print(_("dual-bridge: two AI chats side by side. Ctrl+C leaves; --help lists the commands."))
    if not config.paths.has_config_file:
        config = _with_chosen_sites(config)
    uses_browser = any(name in config.profiles for name in config.settings.windows)
    if uses_browser and not _find_or_start_browser(config):
        return None

    from dual_bridge.engine import BridgeThread, SessionOptions
    from dual_bridge.tui.link import Link

    # The check and the screen share one connection: the everyday profile asks about each.
    windows = _Windows(len(config.settings.windows))
    options = SessionOptions(reopen=True)
    link = Link(lambda on_event: BridgeThread(config, windows.beside(on_event), options))
    try:
        with warnings.catch_warnings(action="always", category=BridgeWarning):
            link.engine.start()
            _check(config, windows, link.engine.send)

        from dual_bridge.tui.run import run

        return run(config, link, ())
    finally:
        link.engine.close()


def _ask(question: str) -> str:
    if (answer := answer_to(question)) is None:
        raise typer.Exit(1)
    return answer


def _with_chosen_sites(config: Config) -> Config:
    print(_("\nSites: {names}").format(names=", ".join(config.profiles)))
    usual = config.settings.windows
    while True:
        typed = _ask(_("Which two? [{usual}]").format(usual=" ".join(usual)))
        choice = {"windows": re.findall(r"[^,\s]+", typed) or list(usual)}
        try:
            check_windows(with_changes(config, choice), _("Your choice"), (2, 2))
        except UsageError as error:
            print(printable(error.problem.message))
        else:
            return save_settings(config, choice)


def _find_or_start_browser(config: Config) -> bool:
    """False if the person takes the demo instead."""
    if listener := running_browser(config):
        print(_("Found a browser at {address}.").format(address=listener.address))
        return True
    while True:
        print(
            _(
                "\nNo browser is open to the bridge yet.\n"
                "  1  Start one with a separate profile, where you log in once (safest)\n"
                "  2  Use your everyday Chrome, with the logins that it has\n"
                "  3  Try the demo, with mock sites and no account"
            )
        )
        match _ask(_("Which? [1]")):
            case "" | "1":
                try:
                    print(describe(start_dedicated(config)))
                except BridgeError as error:
                    print(printable(error.problem.message))
                else:
                    return True
            case "2":
                _wait_for_everyday_browser(config)
                return True
            case "3":
                return False


def _wait_for_everyday_browser(config: Config) -> None:
    print(
        _(
            "A program that you allow there can read and control every tab, with all your logins. "
            "The bridge attaches only to its chats' tabs.\n"
            "In Chrome 144 or later, open chrome://inspect/#remote-debugging and switch it on. "
            "Waiting..."
        )
    )
    while not running_browser(config):
        time.sleep(_POLL_S)


class _Windows:
    """The windows' statuses, as the engine's thread reports them."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._statuses: dict[int, ChatStatus] = {}
        self._unanswered: set[str] = set()
        self._changed = threading.Event()

    def beside(self, on_event: Callable[[Event], None]) -> Callable[[Event], None]:
        def take(event: Event) -> None:
            if isinstance(event, TabStatus):
                self._statuses = {**self._statuses, event.window: event.status}
            ours = event.command_id in self._unanswered
            self._unanswered.discard(event.command_id or "")
            self._changed.set()
            if not (ours and isinstance(event, Error)):  # its window's status says the same
                on_event(event)

        return take

    def expect_answer(self, command: Command) -> Command:
        self._unanswered.add(command.id)
        return command

    def settled(self, seconds: float) -> dict[int, ChatStatus]:
        """Wait until nothing is loading. The time spent on Chrome's dialog does not count."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            changed = self._changed.wait(_STEADY_S)
            self._changed.clear()
            statuses = self._statuses.values()
            loading = len(statuses) < self.count or any(status.passing for status in statuses)
            if any(status.problem == NOT_YET_ALLOWED() for status in statuses):
                deadline = time.monotonic() + seconds
            elif not (changed or loading or self._unanswered):
                break
        return dict(sorted(self._statuses.items()))


def _check(config: Config, windows: _Windows, send: Callable[[Command], None]) -> None:
    """Until all windows are ready, or the person goes on without."""
    seconds, told_of_guests = config.settings.timeouts.connect_s, False
    while True:
        print(_("\nChecking the windows..."))
        for number, status in windows.settled(seconds).items():
            if status.problem and status.problem.code in _NO_TAB:
                send(windows.expect_answer(Command(Session.show_tab, number)))
                windows.settled(seconds)
        statuses = windows.settled(0)
        for number, status in statuses.items():
            print(printable(f"  {number} {status.title}: {_in_words(status)}"), flush=True)
        if len(statuses) < windows.count or any(status.obstacle for status in statuses.values()):
            if _ask(_("See to that, then press Enter to check again; or type 0 to go on.")) == "0":
                return
            if any(s.problem and s.problem.code == "NO_BROWSER" for s in statuses.values()):
                send(windows.expect_answer(Command(Session.start_browser)))
        elif any(status.guest for status in statuses.values()) and not told_of_guests:
            _ask(_("Log in there now, or stay a guest. Then press Enter."))
        else:
            return
        told_of_guests = True


def _in_words(status: ChatStatus) -> str:
    if status.obstacle:
        return status.obstacle.message
    return _("ready, but you are not logged in") if status.guest else _("ready")
