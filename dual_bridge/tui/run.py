"""Running the application in a terminal, and leaving that terminal as it was."""

import asyncio
import gc
import logging
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path

from dual_bridge.config.config import Config
from dual_bridge.core.errors import window as errors
from dual_bridge.core.phrase import BridgeError
from dual_bridge.tui.app import BridgeApp
from dual_bridge.tui.link import Link
from dual_bridge.tui.look import look_named

log = logging.getLogger("bridge")

_WARM_UP_AFTER_S = 1


def _warm_up() -> None:
    """Load the parser and a lexer now, so that the first answer does not hold up the keys."""
    from dual_bridge.tui.transcript.markdown import markdown_lines

    markdown_lines("*a*\n```python\na\n```", 40, look_named("dark"))


class _TerminalApp(BridgeApp):
    fault: BaseException | None = None
    opening: Callable[[BridgeApp], object] | None = None  # puts up another first screen

    def on_mount(self) -> None:
        if self.opening:
            self.opening(self)
        self.set_timer(_WARM_UP_AFTER_S, lambda: self.run_worker(_warm_up, thread=True))
        gc.freeze()  # a full collection of all that was imported would be felt as a stutter
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.exit)

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with every local variable: chat text, and keys.
        self.fault = self.fault or getattr(error, "error", error)
        self.exit()


def run(
    config: Config,
    link: Link,
    files: Sequence[Path],
    opening: Callable[[BridgeApp], object] | None = None,
) -> int:
    """Until the person quits. Returns the exit status."""
    app = _TerminalApp(config, link, files)
    app.opening = opening
    try:
        app.run()
    finally:
        app.main.composer.keep_draft()
    if fault := app.fault:
        frames = "".join(traceback.format_tb(fault.__traceback__))
        log.error("the screen failed with %s\n%s", type(fault).__name__, frames)
        raise BridgeError(errors.INTERNAL_ERROR(kind=type(fault).__name__))
    return app.return_code or 0
