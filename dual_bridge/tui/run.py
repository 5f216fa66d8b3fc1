"""Running the application in a terminal, and leaving that terminal as it was."""

import asyncio
import gc
import logging
import os
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dual_bridge.config.config import Config
from dual_bridge.config.signals import fatal_signals
from dual_bridge.core.errors import window as errors
from dual_bridge.core.notes.browser import PRESS_ALLOW
from dual_bridge.core.phrase import BridgeError, BridgeWarning
from dual_bridge.tui.app import BridgeApp
from dual_bridge.tui.link import Link
from dual_bridge.tui.look import look_named
from dual_bridge.tui.presets import NO_PRESETS, Presets
from dual_bridge.tui.signals import Say

log = logging.getLogger("bridge")

_WARM_UP_AFTER_S = 1
_GRACE_S = 2
_YOUNG_OBJECTS = 2000  # collected at a time; as many as suit the start would hold up a key
# A full collection holds every thread for up to 60 ms in a long conversation. So it waits until
# the screen is still, and comes unasked only ten times as late as it usually would.
_FULL_COLLECTION_DUE, _FULL_COLLECTION_OVERDUE = 10, 100
_STILL_S = 1.5


def _warm_up() -> None:
    """Load the parser and a lexer now, so that the first answer does not hold up the keys."""
    from dual_bridge.tui.transcript.markdown import markdown_lines

    markdown_lines("*a* $a$\n```python\na\n```", 40, look_named("dark"))
    gc.freeze()


class _TerminalApp(BridgeApp):
    fault: BaseException | None = None
    loop: asyncio.AbstractEventLoop | None = None
    opening: Callable[[BridgeApp], object] | None = None  # puts up another first screen
    _collection: asyncio.TimerHandle | None = None

    @property
    def few_colours(self) -> bool:
        return self.console.color_system in ("standard", "windows")

    def on_mount(self) -> None:
        if self.opening:
            self.opening(self)
        self._show_warnings()
        self.set_timer(_WARM_UP_AFTER_S, lambda: self.run_worker(_warm_up, thread=True))
        gc.freeze()  # a full collection of all that was imported would be felt as a stutter
        gc.set_threshold(_YOUNG_OBJECTS, gc.get_threshold()[1], _FULL_COLLECTION_OVERDUE)
        self.loop = asyncio.get_running_loop()

    def post_display_hook(self) -> None:
        if self._collection:
            self._collection.cancel()
        if self.loop and gc.get_count()[2] >= _FULL_COLLECTION_DUE:
            self._collection = self.loop.call_later(_STILL_S, gc.collect)

    def _show_warnings(self) -> None:
        """Such as a file's guessed encoding. Printed, one would tear the screen."""

        def show(message: Warning | str, *_where: object, **_more: object) -> None:
            # The panels show a wait for approval, for just as long as it lasts.
            if isinstance(message, BridgeWarning) and message.note != PRESS_ALLOW():
                self.post_message(Say("warning", message.note.message))

        warnings.showwarning = show

    def _handle_exception(self, error: Exception) -> None:
        # Textual would print a traceback with every local variable: chat text, and keys.
        # It has no public way to prevent that.
        self.fault = self.fault or getattr(error, "error", error)
        self.exit()


@contextmanager
def _ending_on_signals(app: _TerminalApp) -> Iterator[None]:
    """Textual hangs for good writing to a terminal that has closed, while a relay would go on."""

    def end_without_the_screen() -> None:
        try:
            app.session.link.engine.close()
            app.main.composer.keep_draft()
        finally:
            os._exit(1)

    last_resort = threading.Timer(_GRACE_S, end_without_the_screen)
    last_resort.daemon = True

    def end(_number: int, _frame: object) -> None:
        if not last_resort.is_alive():
            last_resort.start()
            if app.loop and not app.loop.is_closed():
                app.loop.call_soon_threadsafe(app.exit)

    before = {number: signal.signal(number, end) for number in fatal_signals()}
    try:
        yield
    finally:
        last_resort.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def run(
    config: Config,
    link: Link,
    files: Sequence[Path],
    opening: Callable[[BridgeApp], object] | None = None,
    presets: Presets = NO_PRESETS,
) -> int:
    """Until the person quits. Returns the exit status."""
    app = _TerminalApp(config, link, files, presets)
    app.opening = opening
    try:
        with (
            _ending_on_signals(app),
            warnings.catch_warnings(action="always", category=BridgeWarning),
        ):
            app.run()
    finally:
        app.main.composer.keep_draft()
    if fault := app.fault:
        frames = "".join(traceback.format_tb(fault.__traceback__))
        log.error("the screen failed with %s\n%s", type(fault).__name__, frames)
        raise BridgeError(errors.INTERNAL_ERROR(kind=type(fault).__name__))
    return app.return_code or 0
