"""The signals that end a front end with no screen."""

import signal

INTERRUPTED = 130  # the exit status after one


def ending_signals() -> list[signal.Signals]:
    """Ctrl+C, `kill`, and a closed terminal, unless `nohup` has asked to outlive that."""
    hangup = getattr(signal, "SIGHUP", None)
    heeded = [hangup] if hangup and signal.getsignal(hangup) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *heeded]
