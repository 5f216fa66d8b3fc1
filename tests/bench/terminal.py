"""A program in a pseudo-terminal of 160×48, watched from outside."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .release import CURRENT

_PATIENCE_S = 30


def cpu_seconds(process):
    """With all that it started."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def cpu_percents(processes, seconds, wait=time.sleep):
    before = [cpu_seconds(each) for each in processes]
    wait(seconds)
    spent = (cpu_seconds(each) - was for each, was in zip(processes, before, strict=True))
    return [100 * each / seconds for each in spent]


def _count(text, seen):
    return len(text.findall(seen)) if isinstance(text, re.Pattern) else seen.count(text.encode())


class Terminal:
    def __init__(self, fd, process, started):
        self.fd, self.process, self._started = fd, process, started

    @property
    def age(self):
        return time.monotonic() - self._started

    def press(self, keys):
        os.write(self.fd, keys.encode())

    def wait_for(self, *texts):
        """Until each has been written; one that is named twice, twice. A text may be a pattern."""
        seen, end = b"", time.monotonic() + _PATIENCE_S
        while any(_count(text, seen) < texts.count(text) for text in texts):
            if not select.select([self.fd], [], [], max(0, end - time.monotonic()))[0]:
                raise TimeoutError(f"Never shown: {texts}")
            seen += os.read(self.fd, 1 << 16)

    def drain(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                os.read(self.fd, 1 << 16)

    def ms_until(self, keys, *texts):
        began = time.monotonic()
        self.press(keys)
        self.wait_for(*texts)
        return 1000 * (time.monotonic() - began)


@contextmanager
def terminal(command, *ready, **env):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
    env = {
        **os.environ,
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "LANGUAGE": "en",
        **env,
    }
    started = time.monotonic()
    child = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    try:
        screen = Terminal(ours, psutil.Process(child.pid), started)
        screen.wait_for(*ready)
        yield screen
    finally:
        child.kill()
        child.wait()
        os.close(ours)


def bridge(stage, *shown, version=CURRENT):
    """`dual-bridge tui`, once both windows say that they are ready."""
    ready = ("🟢 ready", "🟢 ready", *shown)
    return terminal([version.program, "tui"], *ready, DUAL_BRIDGE_HOME=str(version.home(stage)))


def plain_textual(*arguments):
    script = Path(__file__).with_name("plain_textual.py")
    return terminal([sys.executable, "-P", script, *map(str, arguments)], "ready")
