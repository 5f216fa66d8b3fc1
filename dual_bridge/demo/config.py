"""Starting the demo's stage, and the configuration that points at it."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence

from dual_bridge.config.config import Config
from dual_bridge.config.load import build_config
from dual_bridge.config.paths import Paths
from dual_bridge.config.settings import BrowserSettings, Settings
from dual_bridge.config.signals import fatal_signals
from dual_bridge.core.errors import demo as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.demo.messages import Order, Report

_ENDING_S = 20


@contextlib.contextmanager
def demo_config(windows: Sequence[str], *, headless: bool | None = None) -> Iterator[Config]:
    """With `headless` None, the browser has a window wherever it can."""
    order = Order(windows=tuple(windows), headless=headless)
    # -P: a module in the person's working folder must not stand in for one of ours.
    stage = subprocess.Popen(
        [sys.executable, "-P", "-m", "dual_bridge.demo.stage", order.model_dump_json()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C is Stop, which needs the sites to be there
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert stage.stdin and stage.stdout
    lifeline = stage.stdin

    def end_stage() -> None:
        lifeline.close()
        try:
            stage.wait(_ENDING_S)
        except subprocess.TimeoutExpired:
            stage.kill()
            stage.wait()

    with stage.stdout, _on_any_exit(end_stage):
        line = stage.stdout.readline()
        if not line:
            raise BridgeError(errors.DEMO_DID_NOT_START(detail=f"exit status {stage.wait()}"))
        report = Report.model_validate_json(line)
        if report.problem:
            raise BridgeError(report.problem)
        settings = Settings(
            windows=order.windows,
            browser=BrowserSettings(cdp=report.port),
            sites={name: {"url": url} for name, url in report.sites.items()},
        )
        yield build_config(settings, Paths.under(report.home), demo=True)


@contextlib.contextmanager
def _on_any_exit(clean_up: Callable[[], None]) -> Iterator[None]:
    """Also run `clean_up` before a signal that nobody handles ends the process."""

    def die(number: int, _frame: object) -> None:
        clean_up()
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    fatal = fatal_signals()
    may_handle = threading.current_thread() is threading.main_thread()
    taken = [one for one in fatal if may_handle and signal.getsignal(one) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, die)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
        clean_up()
