"""The real `dual-bridge`, as a process of its own."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass

PYTHON = [sys.executable]
_PATIENCE_S = 90


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def turns(self):
        """The lines that `--json` printed."""
        return [json.loads(line) for line in self.stdout.split("\n") if line]


class Command:
    def __init__(self, arguments, home, stdin=None, env=None):
        self.process = subprocess.Popen(
            [*PYTHON, "-m", "dual_bridge", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "DUAL_BRIDGE_HOME": str(home), **(env or {})},
        )
        self._out, self._err = _Lines(self.process.stdout), _Lines(self.process.stderr)
        data = stdin.encode() if isinstance(stdin, str) else stdin or b""
        threading.Thread(target=self._feed, args=[data], daemon=True).start()

    def next_line(self):
        return self._out.next()

    def next_turn(self):
        return json.loads(self._out.next())

    def wait_for_stderr(self, text):
        while text not in (line := self._err.next()):
            pass
        return line

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)

    def kill(self):
        self.process.kill()
        return self.wait()

    def wait(self, timeout=_PATIENCE_S):
        try:
            status = self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise TimeoutError(f"The command did not end: {self.kill()}") from None
        return Result(status, self._out.whole(), self._err.whole())

    def _feed(self, data):
        try:
            with self.process.stdin as pipe:
                pipe.write(data)
        except BrokenPipeError:
            pass


class _Lines:
    def __init__(self, pipe):
        self._all = []
        self._unread = queue.Queue()
        self._reader = threading.Thread(target=self._read, args=[pipe], daemon=True)
        self._reader.start()

    def next(self):
        line = self._unread.get(timeout=_PATIENCE_S)
        if line is None:
            raise EOFError(f"The command printed no more than: {''.join(self._all)!r}")
        return line

    def whole(self):
        self._reader.join(_PATIENCE_S)
        return "".join(self._all)

    def _read(self, pipe):
        with pipe:
            for line in pipe:
                self._all.append(line.decode(errors="replace"))
                self._unread.put(self._all[-1])
        self._unread.put(None)
