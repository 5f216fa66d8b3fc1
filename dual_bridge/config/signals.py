"""The signals that end a front end."""

import signal

INTERRUPTED = 130  # the exit status after one


def fatal_signals() -> list[signal.Signals]:
    """`kill`, and a closed terminal (SIGBREAK on Windows), unless `nohup` asked to outlive that."""
    closing = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    return [signal.SIGTERM, *(one for one in closing if signal.getsignal(one) != signal.SIG_IGN)]


def ending_signals() -> list[signal.Signals]:
    """With no screen, Ctrl+C is one too."""
    return [signal.SIGINT, *fatal_signals()]
