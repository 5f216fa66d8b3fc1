"""The log file: rotating, for its owner only, and shared by every running bridge.

`logging.getLogger("bridge.relay")` prints as `[bridge:relay]`, and any error as `[bridge:error]`.
"""

import contextlib
import logging
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from concurrent_log_handler import ConcurrentRotatingFileHandler

from dual_bridge.config.atomic import private_dir
from dual_bridge.config.config import Config
from dual_bridge.config.paths import Paths
from dual_bridge.core.phrase import BridgeError
from dual_bridge.core.plain import printable

MAX_BYTES = 2_000_000
BACKUPS = 3

_root = logging.getLogger("bridge")
_root.addHandler(logging.NullHandler())  # or Python would print warnings over the screen
_show_chat_text = False


class _Format(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        failed = record.levelno >= logging.ERROR and record.name != "bridge.invalid"
        prefix = "bridge:error" if failed else record.name.replace(".", ":", 1)
        text = record.getMessage()
        if record.exc_info and record.exc_info[1]:
            text += "\n" + self.formatException(record.exc_info)
        # Indented, so that foreign text cannot pass for a line of its own.
        text = printable(text).replace("\n", "\n    ")
        return f"{self.formatTime(record)} {record.process} [{prefix}] {text}"

    def formatException(self, ei: Any) -> str:
        return super().formatException(ei) if _show_chat_text else _without_messages(ei[1])


def _without_messages(error: BaseException, depth: int = 0) -> str:
    """A traceback with the types alone: an exception's message may quote what it choked on."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    code = f": {error.problem.code}" if isinstance(error, BridgeError) else ""
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    causes = [_without_messages(cause, depth + 1) for cause in inner if cause and depth < 8]
    return "\n".join([*causes, f"{frames}{type(error).__name__}{code}"])


class SharedFile(ConcurrentRotatingFileHandler):
    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        super().__init__(
            path, maxBytes=max_bytes, backupCount=BACKUPS, encoding="utf-8", chmod=0o600
        )
        self.setFormatter(_Format())
        self._folder = path.parent

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(BridgeError):
            private_dir(self._folder)
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk must not print a traceback over the screen."""


@contextlib.contextmanager
def start_logs(config: Config) -> Iterator[None]:
    global _show_chat_text
    handlers, level = [SharedFile(config.paths.log_file)], _root.level
    if config.demo:  # its folder vanishes, and a fault of the bridge's own must stay reportable
        handlers.append(SharedFile(Paths.find().log_file))
        handlers[-1].addFilter(lambda record: bool(record.exc_info))
    _show_chat_text = config.settings.log.chat_text
    _root.setLevel(config.settings.log.level.upper())
    for handler in handlers:
        _root.addHandler(handler)
    try:
        yield
    finally:
        for handler in handlers:
            _root.removeHandler(handler)
            with contextlib.suppress(OSError):
                handler.close()
        _root.setLevel(level)
        _show_chat_text = False
